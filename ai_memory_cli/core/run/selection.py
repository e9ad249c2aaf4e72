"""From the keyword arguments that select pages to a checked `Selection`."""

import os
from os.path import normcase, splitdrive
from typing import TYPE_CHECKING, TypedDict

from ..values.errors import UsageError
from ..values.page import TIERS
from ..values.paths import literal, matcher
from ..values.selection import Selection
from .arguments import Duration, Many, Moment, as_tuple, choice, later, time_ago
from .lookup import from_root

if TYPE_CHECKING:  # every command loads this file, for `Filters`
    from .run import Run


class Filters(TypedDict, total=False):
    tier: Many | None
    tag: Many | None
    path: Many | None
    pinned: bool
    cold: bool
    cold_within: Duration | None
    project: str | None
    since: Moment | Duration | None
    orphans: bool
    archived: bool | None


def selection(run: "Run", filters: Filters) -> Selection:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    cold_by = run.now if filters.get("cold") else None
    if (within := filters.get("cold_within")) is not None:
        cold_by = later(run.now, within, "cold_within")
    since, project = filters.get("since"), filters.get("project") or None
    return Selection(
        tiers=tuple(choice("tier", name, (*TIERS, "none")) for name in as_tuple(filters.get("tier"))),
        tags=as_tuple(filters.get("tag")),
        paths=tuple(path_pattern(run, text) for text in as_tuple(filters.get("path"))),
        pinned=filters.get("pinned", False),
        cold_by=cold_by,
        project=project,
        within=None if project else run.vault.within,
        since=None if since is None else time_ago(run.now, since, "since"),
        orphans=filters.get("orphans", False),
        archived=filters.get("archived"),
    )


def path_pattern(run: "Run", text: str) -> str:
    """A gitignore pattern, allowing for the `.`, `./daily` and whole paths that a shell teaches."""
    pattern = text.replace(os.sep, "/")
    is_whole = normcase(f"{text}/").startswith(normcase(f"{run.root}/"))
    if is_whole or pattern.partition("/")[0] in (".", "..") or splitdrive(text)[0].endswith(":"):
        path = from_root(run, pattern)
        if path.partition("/")[0] == "..":
            raise UsageError(f"`{text}` is outside the vault.")
        pattern = "*" if path in (".", "./") else f"/{path}"
    if "[" in pattern and os.path.lexists(f"{run.root}/{pattern}"):  # a name, such as `[2024-01] trip/`
        pattern = literal(pattern)
    try:
        matcher((pattern,))
    except ValueError:
        raise UsageError(f"`{text}` is not a path pattern. Write it as in .gitignore: daily/") from None
    return pattern
