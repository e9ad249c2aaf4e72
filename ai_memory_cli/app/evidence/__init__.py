"""The reasons to keep a page that would otherwise go: one file a source, and one line here."""

from importlib import import_module

from .source import Source

# Of a page's holds, the first gives its reason.
_FILES = (
    "conflicts",
    "headers",
    "renewals",
    "edits",
    "bookmarks",
    "templates",
    "opened",
    "tasks",
    "dates",
    "links",
    "revivals",
)
SOURCES: list[Source] = [import_module(f"{__name__}.{name}").SOURCE for name in _FILES]
