# Snakemake reads this by itself.
rerun-incomplete: true  # resume after a crash without a flag
scheduler: greedy  # the default solves an integer program before each job
