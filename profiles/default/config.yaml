# Snakemake reads this by itself.
# Resume after a crash without a flag. The run takes a lock of the system's, which a crash releases.
rerun-incomplete: true
nolock: true
scheduler: greedy  # the default solves an integer program before each job
# All but software-env, since the keys have the versions that matter.
rerun-triggers: [mtime, params, input, code]
