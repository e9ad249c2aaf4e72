"""The commands that change a page's keys: pin, unpin, set, touch, keep, promote and feedback."""

from collections.abc import Callable, Sequence
from math import floor, inf

from ..core.run.base import Base, Duration, choice, later
from ..core.run.lookup import named_pages
from ..core.run.run import Run, begin, reporting
from ..core.scores import events
from ..core.values.errors import PageError, UsageError, param
from ..core.values.page import TIERS, Page, is_agents
from ..sweep.survey import Survey
from .info import Changes, PageInfo, describe

LASTING = ("semantic", "procedural")


def change(run: Run, names: Sequence[str], edit: Callable[[Page], Page], *, dry_run: bool = False) -> Changes:
    """Apply `edit` to each page that is named. A page that it does not change is not written."""
    pages: list[PageInfo] = []
    changed: list[str] = []
    with named_pages(run, names, dry_run=dry_run) as (run, opened, problems):
        for file, page in run.counting("Writing pages", opened):
            with reporting(problems, page.path, alone=len(names) == 1):
                edited = edit(page)
                if edited.keys != page.keys:
                    run.save(file, edited)
                    changed.append(page.path)
                pages.append(describe_alone(run, edited))
    return Changes(dry_run=dry_run, pages=tuple(pages), changed=tuple(changed), problems=tuple(problems))


def describe_alone(run: Run, page: Page) -> PageInfo:
    """Without a look at the other pages, so that a write takes the same time in a vault of any size."""
    return describe(Survey(run).alone(page), run.now, alone=True)


def checked_salience(salience: float) -> float:
    if not 0 <= salience < inf:
        raise UsageError(f"{param('salience')}: `{salience}` is not a number from 0 up.")
    return float(salience)


def overridden(page: PageInfo, tier: str | None) -> str | None:
    """What to say when a rule's tier holds in place of the one that was asked for."""
    if tier is None or page.tier == tier.lower():
        return None
    return f"{page.path} stays {page.tier}: a rule gives it that tier, and the tier that is not swept holds."


def pin(vault: Base, *pages: str, dry_run: bool = False) -> Changes:
    """Keep these pages, whatever their score or expiry."""
    with begin(vault) as run:
        return change(run, pages, lambda page: page.with_keys(pinned=True), dry_run=dry_run)


def unpin(vault: Base, *pages: str, dry_run: bool = False) -> Changes:
    """Let these pages decay again, from today. A working page becomes episodic."""
    with begin(vault) as run:
        return change(run, pages, lambda page: unpinned(page, run.now), dry_run=dry_run)


def unpinned(page: Page, now: float) -> Page:
    if page.defaults.pinned_by:
        raise PageError(page.path, f"it is pinned by {page.pinned_by}; change that rule")
    if not page.pinned:
        return page
    if page.tier == "working":
        page = page.with_keys(tier="episodic")
    if page.tier == "working":
        raise PageError(page.path, "a rule puts it in the working tier, which is pinned; change that rule")
    return events.renew(page.with_keys(pinned=False) if page.keys.pinned else page, now)


def set_keys(
    vault: Base,
    *pages: str,
    tier: str | None = None,
    salience: float | None = None,
    ttl: Duration | None = None,
    dry_run: bool = False,
) -> Changes:
    """Change tier, salience or expiry. A `ttl` of "none" removes the expiry."""
    if tier is None and salience is None and ttl is None:
        raise UsageError(f"Nothing to set. Give {param('tier')}, {param('salience')} or {param('ttl')}.")
    new_tier = None if tier is None else choice("tier", tier, TIERS)
    with begin(vault) as run:
        values: dict[str, float | None] = {}
        if salience is not None:
            values["salience"] = checked_salience(salience)
        if ttl is not None:
            values["expires_at"] = None if ttl == "none" else floor(later(run.now, ttl, "ttl"))

        def edit(page: Page) -> Page:
            if ttl is not None:
                page = events.adopt_tier(page) if values["expires_at"] else page.with_keys(expires_at=None)
            return (_with_tier(page, new_tier, run.now) if new_tier else page).with_keys(**values)

        done = change(run, pages, edit, dry_run=dry_run)
        return done._replace(notices=tuple(filter(None, (overridden(page, tier) for page in done.pages))))


def _with_tier(page: Page, tier: str, now: float) -> Page:
    """A page whose protection this ends is renewed, so that it does not go tonight."""
    changed, swept = page.with_keys(tier=tier), page.defaults.swept
    if page.has_own_expiry and changed.tier != "working":
        if changed.tier == page.tier:
            return page
        raise PageError(page.path, "with a tier of its own, its `expires_at` would trash it; change the rule")
    if page.keys.salience == page.defaults.tier_salience(page.tier):
        changed = changed.with_keys(salience=page.defaults.tier_salience(changed.tier))
    could_expire = page.tier not in (None, "working") and page.is_expired(now)
    expires = changed.tier != "working" and changed.is_expired(now) and not could_expire
    decays = changed.tier in swept and page.tier not in swept
    return events.renew(changed, now) if expires or decays else changed


def touch(vault: Base, *pages: str, dry_run: bool = False) -> Changes:
    """Count a read of each page, and write it at once."""

    def edit(page: Page) -> Page:
        return events.add_actor(events.count_read(page, floor(run.now), run.settings), run.actor)

    with begin(vault) as run:
        return change(run, pages, edit, dry_run=dry_run)


def keep(vault: Base, *pages: str) -> Changes:
    """Renew these pages, as keeping one in `mem review` does."""
    with begin(vault) as run:
        return change(run, pages, lambda page: events.fresh_start(page, run.now))


def promote(vault: Base, *pages: str) -> Changes:
    """Make these pages semantic, and drop a past expiry, which would take them whatever their tier."""
    with begin(vault) as run:
        return change(run, pages, lambda page: promoted(page, run.now))


def promoted(page: Page, now: float) -> Page:
    return _with_tier(events.fresh_start(page, now), "semantic", now)


def feedback(vault: Base, page: str, signal: str) -> Changes:
    """Move a page's salience: `helpful` up, `not-helpful` down, `stale` and `wrong` to the floor.

    The last two also mark it as outdated, until it is called `helpful` or is corrected with `update`.
    """
    signal = choice("signal", signal, events.FEEDBACK)

    def edit(found: Page) -> Page:
        if signal == "helpful":
            found = unmarked(found)
        elif signal != "not-helpful":
            found = ending(found, run.now).with_keys(marked_as=signal)
        salience = events.after_feedback(found.salience, signal)
        return found if salience == found.salience else found.with_keys(salience=salience)

    with begin(vault) as run:
        return change(run, [page], edit)


def ending(page: Page, now: float) -> Page:
    """An agent's fact that is no longer true gets an expiry, since its tier would keep it for ever.

    The user's own pages get none, such as a decision that is kept for the record, nor do protected ones.
    """
    is_protected = page.pinned or page.defaults.protects
    ends = is_agents(page.note.project) and page.tier in LASTING and not is_protected
    return events.outdate(page, now) if ends else page


def unmarked(page: Page) -> Page:
    """Without the mark of `stale` or `wrong`, or the expiry that came with it."""
    return (page if page.keys.superseded_by else events.undo_outdate(page)).with_keys(marked_as=None)
