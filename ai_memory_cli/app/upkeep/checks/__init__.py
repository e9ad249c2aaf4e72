"""What `doctor` looks for, one file a subject."""
