"""Models of users' tables: fitted, scored, saved and applied."""
