"""`features="auto"`: ridge models on several kinds of random features, blended by stacking.

`members` lists the kinds, `stacking` fits and blends them, and `model` is the result.
"""
