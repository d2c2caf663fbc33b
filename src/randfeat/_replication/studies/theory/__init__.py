"""The paper's theorems on seeded examples. Each module has a construction and its experiment."""
