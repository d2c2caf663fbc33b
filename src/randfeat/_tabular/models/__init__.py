"""Fitting, scoring, saving and applying a model of a user's table.

The commands `fit`, `predict` and `score`, and `randfeat.load_model`, are built on this package. It
starts from the typed columns that `_tabular.reading` makes of a file.
"""
