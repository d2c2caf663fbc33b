"""Numerical illustrations of the paper's theorems, on seeded examples.

    universality    Propositions 3 and 4: random ReLUs approximate any continuous function
    approximation   Theorem 7: N sampled nodes give an error of O(1/√N)
    composition     Theorem 9: a deep network approximates a composition layer by layer
    depth           Proposition 10: two hidden layers can do what one cannot
    learning_rate   Theorem 11: how fast the excess risk falls (with `bound` and `minimiser`)

`plan` lists the jobs, `compute` runs one, and each experiment writes a table. `curves` summarises
the tables for `figure` and `report`. As in the paper, a *node* is a hidden unit, N is the number of
nodes or features, m the number of samples, and *risk* the expected loss. A *control* is a model
that should fail a check, which shows that the check can fail.
"""
