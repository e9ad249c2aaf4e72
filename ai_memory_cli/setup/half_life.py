"""Kept until its last user has moved."""

from .init import with_half_life as with_half_life
