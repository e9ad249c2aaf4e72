"""Agents' clients: their settings files, and the events that their hooks send."""
