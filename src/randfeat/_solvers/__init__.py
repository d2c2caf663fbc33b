"""Solvers that converge, and ways to draw or select features with an eye on the data."""
