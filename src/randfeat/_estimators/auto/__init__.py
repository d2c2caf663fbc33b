"""`features="auto"`: a weighted average of ridge models on several kinds of random features."""
