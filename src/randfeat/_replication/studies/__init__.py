"""The paper's experiment and the further studies that build on it, one folder each.

In a study's folder, plan.py lists the jobs to run, compute.py (if there is one) holds code that
those jobs call, and report.py turns their results into tables and figures. registry.py lists the
studies. Most are made of arms: an arm is the paper's protocol with some settings changed.

The protocol has two steps. A cross-validated grid search, which the paper and screen.csv call the
screen, chooses a bandwidth γ and a learning rate. The trials then train and test at that grid
point, each with newly drawn features.
"""
