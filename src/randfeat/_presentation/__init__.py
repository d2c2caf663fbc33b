"""Tables of text and the style of figures, shared by all code that reports results.

Nothing here computes a result or knows what a table or figure is about.
"""
