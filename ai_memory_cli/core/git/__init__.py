"""Running git, and reading its history."""
