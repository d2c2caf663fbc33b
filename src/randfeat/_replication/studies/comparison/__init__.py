"""The study that compares feature maps by their test scores and their kernel approximation errors.

Each map is tuned and tested on the same repeated train/test splits of several data sets.
"""
