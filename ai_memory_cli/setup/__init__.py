"""Setting a vault up: its settings, and the rules that let pages decay."""
