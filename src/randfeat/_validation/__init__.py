"""Tools for preparing training data and for judging models on held-out rows.

The estimators, the comparison of feature maps, the tool for tables and the replication all share
these modules, so that rows are split, scaled and scored alike everywhere.

    problem              training data as the solvers take it
    task                 whether a target calls for classification or regression
    splits, duplicates   which rows are held out, and which must stay together
    scaling              bringing the input columns to a common scale
    fences, outliers     finding outliers, and clipping those among the inputs
    search, grids        choosing hyperparameters, and noticing a choice at a grid's edge
    scores, intervals    accuracy and R², and their confidence intervals
"""
