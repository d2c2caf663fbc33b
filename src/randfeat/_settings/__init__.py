"""Validated settings, free of numerics so that the Snakefile loads them quickly."""
