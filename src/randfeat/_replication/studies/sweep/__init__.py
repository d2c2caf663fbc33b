"""How test accuracy changes with the number of features and the number of training rows."""
