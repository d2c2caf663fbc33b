"""The paper's trials at the bandwidths and learning rates that its authors chose."""
