"""What editors record of the notes that were opened and bookmarked. One file an editor."""
