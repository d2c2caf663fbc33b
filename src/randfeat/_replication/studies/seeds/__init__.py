"""Table 1 over whole runs: the experiment, grid search included, under several master seeds.

The trials of one run share their data and hyperparameters, so their spread understates how much a
repetition of the whole experiment can differ. This study measures that larger spread.
"""
