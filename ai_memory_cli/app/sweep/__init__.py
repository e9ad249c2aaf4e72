"""The sweep, and seeing ahead: plan, apply, commit, purge, status, explain."""
