"""Table 1 taken apart: what is due to SGD, to the radius, to N and to the kernel."""
