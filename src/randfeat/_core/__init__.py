"""Feature maps, losses and solvers on TensorFlow."""
