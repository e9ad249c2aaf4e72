"""Moved to `create`."""

from .create import Written as Written
from .create import new as new
