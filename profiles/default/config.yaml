# Snakemake reads this by itself.
# Resume after a crash without a flag. The run takes a lock of the system's, which a crash releases.
rerun-incomplete: true
nolock: true
# Jobs write whole files or none, so a failed job's output is the finished one from before. Snakemake
# would delete it on a cluster, where the job's own Snakemake has used up the backup of `update`.
keep-incomplete: true
scheduler: greedy  # the default solves an integer program before each job
# All but software-env, since the keys have the versions that matter.
rerun-triggers: [mtime, params, input, code]
