"""How results are shown: tables of text and the style of figures."""
