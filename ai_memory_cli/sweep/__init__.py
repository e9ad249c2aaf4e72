"""The sweep and its trash: which pages go, which come back, and which are deleted."""
