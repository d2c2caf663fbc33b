# Snakemake reads this by itself.
# Resume after a crash without a flag. The run takes a lock of the system's, which a crash releases.
rerun-incomplete: true
nolock: true
scheduler: greedy  # the default solves an integer program before each job
# The keys cover code, settings and libraries, so Snakemake need not watch those too.
rerun-triggers: [mtime]
