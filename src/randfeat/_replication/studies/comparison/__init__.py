"""Feature maps compared over tuned repeats, and against their exact kernels."""
