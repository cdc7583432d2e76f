"""The project folder: one SQLite database and plain arrays."""
