"""What random features reach when they are used well, beside two peers."""
