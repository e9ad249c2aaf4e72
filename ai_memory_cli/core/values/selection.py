"""The one value by which every command selects pages."""

from typing import NamedTuple

from .page import Page, is_named, is_visible
from .paths import matcher


class Selection(NamedTuple):
    """Any of `tiers`, all of `tags`, any of `paths`. The default selects every page."""

    tiers: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # gitignore patterns
    pinned: bool = False
    cold_by: float | None = None  # pages that are cold at this time, if left alone
    project: str | None = None
    within: tuple[str, ...] | None = None  # an agent's own projects, which hide the others
    since: float | None = None  # pages edited since then or, in the trash, trashed since then
    orphans: bool = False  # pages that no other links to. Only a `View` can tell
    archived: bool | None = None  # True for only the archive's pages, False for none of them

    def accepts(self, page: Page, cold_at: float) -> bool:
        note = page.note
        if self.tiers and (page.tier or "none") not in self.tiers:
            return False
        if self.archived is not None and page.archived != self.archived:
            return False
        if self.pinned and not page.pinned:
            return False
        if self.cold_by is not None:
            # Every score falls, but cold pages get piped to `forget`. These two kinds must be asked for.
            unasked = (page.pinned and not self.pinned) or (page.tier is None and not self.tiers)
            if unasked or page.archived or cold_at >= self.cold_by:
                return False
        if self.since is not None and self.since > (
            (page.keys.trashed_at or 0) if note.in_trash else page.edited_at
        ):
            return False
        if self.project is not None and not is_named(note.project, self.project):
            return False
        if self.within is not None and not is_visible(note.project, self.within):
            return False
        if self.paths and not matcher(self.paths)(note.home):
            return False
        return all(map(note.has_tag, self.tags))


EVERY_PAGE = Selection()
