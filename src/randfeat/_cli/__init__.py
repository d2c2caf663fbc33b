"""The `randfeat` command: parses, calls, prints."""
