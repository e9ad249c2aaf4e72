"""The pages of a replay: each one's past, under the tier, pin and links that it has today."""

from typing import NamedTuple

from ...domain.page import Keys, Note, Page
from ...domain.paths import nfc
from ...domain.settings import Settings
from ...retention.backtest.replay import Gap, Life, live_through
from ...retention.policy import standing
from ..core.parallel import in_batches
from ..core.run import Run
from ..core.view import View


class Subject(NamedTuple):
    life: Life
    page: Page  # made episodic where it cannot decay, to show what that would cost
    can_decay: bool

    def gaps(self, settings: Settings) -> list[Gap]:
        return live_through(self.life, self.page, settings)


def subjects(run: Run, *, all_pages: bool = False) -> list[Subject]:
    """A page that is gone has the keys that it was last committed with."""
    from ...store.git.lives import read_lives
    from ...store.git.versions import Version, read_versions

    def read(ids: list[str], keyed_only: bool) -> dict[str, Version]:
        versions: dict[str, Version] = {}
        for done, batch in in_batches(lambda some: read_versions(run.root, some, keyed_only), ids):
            run.progress("Reading past versions", done, len(ids))
            versions |= batch
        return versions

    lives = read_lives(run.root, run.settings.ignore, read)
    today, linked = ({}, set()) if all_pages else _today(run)
    found = []
    for life in lives:
        live = today.get(life.path) if life.present else None
        note = Note(life.path, Keys(), "")
        page = live or Page(note, life.keys, run.settings.defaults_for(note), life.born, "git")
        as_it_is = not all_pages and _can_decay(run, page) and not (live and live.path in linked)
        found.append(Subject(life, page if as_it_is else _episodic(page), as_it_is or all_pages))
    return found


def _today(run: Run) -> tuple[dict[str, Page], set[str]]:
    """The live pages, and those that a link keeps for good. One from a page that decays may not last."""
    view = View(run)
    pages = [page._replace(keys=page.note.keys) for page in view.live()]
    idle = {page.path for page in pages if not page.defaults.keeps_links}
    decaying = {page.path: page.note for page in pages if _can_decay(run, page)}
    sources = view.backlinks(list(decaying.values())) if run.settings.sweep.keep_linked else {}
    linked = {
        path
        for path, paths in sources.items()
        if any(source not in decaying and source not in idle for source in paths)
    }
    return {nfc(page.path): page for page in pages}, linked


def _can_decay(run: Run, page: Page) -> bool:
    return standing(page.tier, page.pinned, page.note.problem is not None, run.settings.sweep.tiers) == "warm"


def _episodic(page: Page) -> Page:
    """A salience that is only its tier's default goes with the tier."""
    usual = page.keys.salience == page.defaults.tier_salience(page.tier)
    keys = Keys("episodic", None if usual else page.keys.salience)
    return page._replace(keys=keys, defaults=page.defaults._replace(tier=None))
