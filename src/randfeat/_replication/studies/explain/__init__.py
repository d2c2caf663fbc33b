"""Why the methods differ: the protocol at full size, with one thing changed at a time."""
