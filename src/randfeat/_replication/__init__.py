"""The replication of the paper: its protocol, the studies that vary it, and the run of both."""
