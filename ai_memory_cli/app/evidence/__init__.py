"""The reasons to keep a page that would otherwise go: one file a source, and one line here."""

from . import bookmarks, conflicts, dates, headers, links, opened, renewals, tasks

# Of a page's holds, the first gives its reason.
SOURCES = (
    conflicts.SOURCE,
    headers.SOURCE,
    renewals.SOURCE,
    bookmarks.SOURCE,
    opened.SOURCE,
    tasks.SOURCE,
    dates.SOURCE,
    links.SOURCE,
)
