"""The paper's method on TensorFlow: families of features, losses and projected SGD."""
