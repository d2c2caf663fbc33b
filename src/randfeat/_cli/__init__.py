"""The `randfeat` command: parses, calls, prints.

`--help` must be instant, so each command imports what it needs in its own body.
"""

from randfeat._cli.app import main

__all__ = ["main"]
