"""The constructions in the paper's theorems, one file a result."""
