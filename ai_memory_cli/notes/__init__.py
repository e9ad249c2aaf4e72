"""Making, reading, listing and changing pages."""
