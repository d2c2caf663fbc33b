"""The study that repeats the paper's whole experiment, grid search included, under several seeds.

The trials of one run share their data and hyperparameters, so their spread understates how much a
repetition of the whole experiment can differ. This study measures that larger spread.
"""
