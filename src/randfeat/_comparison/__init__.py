"""The comparison of feature maps, behind `compare_features`, `benchmark` and `kernel_error`.

A *method* is a feature map under a name. A *repeat* is one split of a data set into training and
test rows, which all methods share. A *draw* is one fit of a method's random features on a repeat.
Each draw is tuned and scored (tuning.py), the scores are gathered (fits.py), and their differences
get intervals and verdicts (differences.py, findings.py).
"""
