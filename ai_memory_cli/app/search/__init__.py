"""Finding pages by keyword and by meaning, and packing them for a prompt."""
