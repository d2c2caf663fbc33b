"""The manual: its pages are the Markdown files here, and `make docs` builds them into a site."""
