"""Table 1 over whole runs: the pipeline, its search included, under other master seeds."""
