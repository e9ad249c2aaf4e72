"""The full-text and vector indexes, and ranking. They are handed pages and never open them."""
