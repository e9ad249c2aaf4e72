"""Seeing what goes and what went, and choosing what should stay."""
