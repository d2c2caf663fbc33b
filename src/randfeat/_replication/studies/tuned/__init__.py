"""The tuned track: the accuracy of the library's estimators on the paper's data sets.

The paper trains by a few epochs of SGD. This study shows what random features reach with a
converged solver and tuned hyperparameters, beside two baselines from scikit-learn.
"""
