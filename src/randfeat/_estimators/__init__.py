"""The scikit-learn face of the feature maps and solvers."""
