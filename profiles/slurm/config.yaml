# snakemake --profile profiles/slurm
# Needs the `slurm` extra. Rules declare their own memory and run time.
executor: slurm
jobs: 200
latency-wait: 60
retries: 2  # the second attempt asks for twice the memory and time, and the third for three times
slurm-status-command: squeue  # works without an accounting database
# If your site needs them:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
