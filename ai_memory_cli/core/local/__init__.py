"""What this machine keeps in `.mem/local`: the lock, queued reads and other records."""
