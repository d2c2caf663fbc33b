"""The verdicts on the four claims of the paper's section 6, and the measurements they need.

Tables 1 and 2 have too few trials to decide the claims, so this study adds more trials on the
synthetic data sets, and many short timed fits.
"""
