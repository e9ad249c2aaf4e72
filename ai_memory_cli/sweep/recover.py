"""Moved to from_git.py."""

from .from_git import lost_copies as lost_copies
from .from_git import put_back as put_back
