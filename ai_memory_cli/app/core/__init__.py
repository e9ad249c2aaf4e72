"""What every use case stands on: one run, its view of the vault, and writing."""
