"""The paper's trials at the bandwidths and learning rates that its authors chose.

Skipping the grid search separates two possible causes of a difference from the paper: how we train,
and which hyperparameters our search finds.
"""
