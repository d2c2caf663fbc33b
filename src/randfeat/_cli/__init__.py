"""The `randfeat` command, which parses arguments, calls the rest of the package and prints.

This is the top layer: no other part of the package imports it. `--help` must answer at once, so
each command imports slow libraries such as NumPy and TensorFlow inside its function.
"""

from randfeat._cli.app import main

__all__ = ["main"]
