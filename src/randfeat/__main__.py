"""Lets `python -m randfeat` run the `randfeat` command."""

from randfeat._cli import main

if __name__ == "__main__":
    raise SystemExit(main())
