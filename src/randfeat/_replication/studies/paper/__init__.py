"""The experiment of the paper's section 6: grid search, trials, Tables 1 and 2, and figures."""
