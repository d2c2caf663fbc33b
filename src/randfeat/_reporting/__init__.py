"""Tables, figures and the report, from tidy CSV. Never imports TensorFlow."""
