"""What changes when one choice of the protocol does."""
