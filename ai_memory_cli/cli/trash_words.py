"""How a trashed page's past and future are put into words."""

from collections.abc import Sequence

from ..app.pages.examine import PageAnywhere
from ..app.results import TrashEntry
from ..domain.paths import TRASH
from .call import Call
from .output import Part, count, day, quote

_WENT = {
    "cold": "because it had gone cold",
    "expired": "because it had expired",
    "forgotten": "because it was forgotten on request",
}


def in_trash(call: Call, page: PageAnywhere) -> list[list[Part]]:
    """A line each: when and why it went, what becomes of it, and how to get it back."""
    went = f"since {day(page.trashed_at)}" if page.trashed_at else f"at {page.trash_path}"
    if page.trashed_reason:
        went += f", {_WENT.get(page.trashed_reason, f'as {page.trashed_reason}')}"
    if page.returns:
        future = f"The next sweep brings it back ({page.returns})."
    elif page.spared:
        future = f"It is not purged, because {page.spared}."
    elif page.purge_at is None:
        future = "It stays there for good."
    else:
        future = (
            f"It is purged {'on' if page.purge_at > call.now else 'at any sweep after'} {day(page.purge_at)}."
        )
    name = page.path if page.trash_path == TRASH + page.path else str(page.trash_path)
    return [
        [("In the trash", "bold yellow"), f" {went}."],
        [future],
        ["To bring it back: ", (call.command(f"restore {quote(name)}"), "cyan")],
    ]


def soon(entries: Sequence[TrashEntry]) -> str:
    """A heading for `purged_soon`."""
    return f"{count(len(entries))} will be purged in the next two weeks, from {day(entries[0].purge_at)}"
