"""Users' files: bytes → a table of cells → typed columns → a float32 matrix."""
