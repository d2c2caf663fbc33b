"""The tool for users' tables: reading their files, and the models that are fitted to them."""
