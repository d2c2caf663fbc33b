"""The article: its text is main.typ, and `make article` sets it from results/published."""
