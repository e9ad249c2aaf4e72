"""Looking a vault over for what is stuck or at risk."""
