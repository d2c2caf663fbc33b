"""The screen, the trials and the studies: arrays in, tidy rows out."""
