"""How results are shown: intervals, tables of text and the style of figures."""
