"""The experiment of the paper's section 6: the screen, the trials, Tables 1 and 2, the figures."""
