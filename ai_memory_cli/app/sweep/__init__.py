"""The sweep, and seeing ahead: plan, apply, commit, status, explain."""
