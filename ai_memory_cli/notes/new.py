"""Writing a new page."""

import os
import re
from dataclasses import dataclass
from math import floor

from ..core.disk.scan import may_hold_page
from ..core.run.base import Base, Duration, Many, as_tuple, choice, later
from ..core.run.lookup import from_root
from ..core.run.run import Run, begin, writing
from ..core.values.errors import UsageError
from ..core.values.page import TIERS, Keys, session_name
from ..sweep.results import PageInfo
from .keys import checked_salience, describe_alone, overridden
from .supersede import create_superseding


@dataclass(frozen=True, kw_only=True)
class Written(PageInfo):
    notices: tuple[str, ...]  # where a rule overrides what was asked for


def new(
    vault: Base,
    title: str,
    body: str = "",
    *,
    tier: str | None = None,
    tags: Many = (),
    salience: float | None = None,
    pin: bool = False,
    ttl: Duration | None = None,
    session: str | None = None,
    path: str | None = None,
    supersedes: Many | None = None,
    project: str | None = None,
    sources: Many = (),
) -> Written:
    """Write a page, and never over another. `path` is a file, or a folder if it ends in a slash.

    The default is the folder `cwd`, else the root. `supersedes` names the pages that this one corrects,
    and `sources` says what it was drawn from.
    """
    with begin(vault) as run:
        keys = Keys(
            tier=None if tier is None else choice("tier", tier, TIERS),
            salience=None if salience is None else checked_salience(salience),
            pinned=pin,
            expires_at=None if ttl is None else floor(later(run.now, ttl, "ttl")),
            session=session_name(session) or None,
        )
        theirs: dict[str, object] = {"title": " ".join(title.split())}
        if not theirs["title"]:
            raise UsageError("A page needs a title.")
        if tags := [name for tag in as_tuple(tags) for name in re.findall(r"[^\s,#][^\s,]*", tag)]:
            theirs["tags"] = list(dict.fromkeys(tags))
        if sources:
            theirs["sources"] = list(as_tuple(sources))
        with writing(run) as run:
            made = create_superseding(
                run, path or _here(run), theirs, body, keys, supersedes=supersedes, project=project
            )
            page = describe_alone(run, made)
        return Written(**vars(page), notices=tuple(filter(None, [overridden(page, tier)])))


def _here(run: Run) -> str | None:
    """The current folder, if pages live there. An agent's is its project's, and no choice of a place."""
    if run.cwd and run.vault.within is None and f"{run.cwd}{os.sep}".startswith(os.path.join(run.root, "")):
        folder = from_root(run, "./")
        if may_hold_page(run.root, f"{folder}page.md", run.settings.ignore):
            return folder
    return None
