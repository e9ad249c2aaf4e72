"""Kept until its last user has moved."""

from .words import percent as percent
