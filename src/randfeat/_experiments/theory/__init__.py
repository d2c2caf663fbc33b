"""Seeded illustrations of the theorems: one module a table, each with `run(settings, seed)`."""
