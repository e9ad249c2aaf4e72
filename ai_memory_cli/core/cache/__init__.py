"""The cache: one SQLite file. It is handed pages and never opens them."""
