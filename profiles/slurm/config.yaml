# snakemake --profile profiles/slurm
# Needs the `slurm` extra. Rules declare their own memory and run time.
executor: slurm
jobs: 200
latency-wait: 60
slurm-status-command: squeue  # works without an accounting database
# If your site needs them:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
