"""What editors record of the vault: their settings, and the notes that were opened."""
