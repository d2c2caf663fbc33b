# Snakemake loads this profile automatically.

# Resume after a crash without any flag. In place of Snakemake's lock, randfeat takes a file lock
# from the operating system, which a crash releases.
rerun-incomplete: true
nolock: true
# Jobs write their files atomically, so after a failure the output is still the complete one from an
# earlier run. Without this setting Snakemake would delete it on a cluster, where the job's separate
# Snakemake process has already used up the backup that `update` makes.
keep-incomplete: true
scheduler: greedy  # the default solves an integer program before each job
# Every trigger but software-env, since each job's key (hash) includes the library versions.
rerun-triggers: [mtime, params, input, code]
