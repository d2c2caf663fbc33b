"""Why ReLU and Fourier features differ: the full-size experiment, one change at a time.

Each change, such as preconditioning or more features, is called a stage. A change that closes the
gap between the two methods points to the gap's cause.
"""
