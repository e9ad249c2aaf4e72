"""The spool is now part of `pages`."""

from .pages import waiting as waiting
