"""Walking the vault, and changing its files so that a crash loses nothing."""
