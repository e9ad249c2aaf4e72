"""One command's run: its view of the vault, and its writes."""
