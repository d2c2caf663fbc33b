"""Accuracy against the number of features and of training rows."""
