# Snakemake reads this by itself.
rerun-incomplete: true  # resume after a crash without a flag
scheduler: greedy  # the default solves an integer program before each job
# Not `code`, which goes by a script's date. Each job has a digest of its code among its params.
rerun-triggers: [mtime, params, input, software-env]
