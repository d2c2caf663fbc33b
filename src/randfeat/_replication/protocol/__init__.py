"""The paper's experimental protocol: a grid search, then repeated trials at the best grid point.

The numerical work is in `screen` (the grid search), `choice` (picking the best grid point) and
`trials` (training on all training rows and testing), which `experiment` ties together. `planner`
divides that work into the jobs that Snakemake runs.
"""
