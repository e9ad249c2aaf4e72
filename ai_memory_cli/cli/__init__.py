"""The frame of the command line. Each command is in the folder of its subject."""
