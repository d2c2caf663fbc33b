"""Repeated, tuned comparisons of feature maps. docs/comparing.md describes the method."""
