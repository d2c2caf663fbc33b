"""The scikit-learn interface: estimators and transformers built from our features and solvers."""
