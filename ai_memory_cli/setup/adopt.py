"""Giving existing pages a tier or a pin by a rule, without writing to any of them."""

import re
from contextlib import suppress
from typing import NamedTuple

from ..core.config import settings_as_written
from ..core.git.repository import GitError
from ..core.run.base import Base, choice
from ..core.run.lookup import path_pattern
from ..core.run.run import Run, begin
from ..core.run.view import View
from ..core.values.errors import NotFoundError, Problem, UsageError, param
from ..core.values.page import TIERS, Page
from ..core.values.paths import TRASH, fold, folded_tag, matcher, nfc, top_folder
from ..core.values.selection import EVERY_PAGE, Selection
from ..core.values.settings import Rule
from ..sweep.survey import Survey

_ENOUGH = 20  # returns to a page. A miss rate from fewer would be chance


class Adopted(NamedTuple):
    dry_run: bool
    pattern: str | None
    tier: str | None  # None for a rule that only pins
    matched: int
    own_tier: int  # matched pages that keep the tier in their front matter
    cold: int  # matched pages that the next sweep would take
    problems: tuple[Problem, ...]
    folders: tuple[str, ...]  # the top ones that hold a match; "." is the root
    overridden: tuple[str, ...]  # pages that a rule protected, and that can decay now
    in_trash: int  # trashed pages that match; only a rule that protects them brings them back
    returns: int = 0  # the times that git shows the owner coming back to a page that matches
    miss_rate: float | None = None  # the share of those that would have found it gone. None from too few
    tag: str | None = None
    property: str | None = None
    pinned: bool = False
    removed: bool = False
    when_cold: str | None = None  # as this rule gives it
    to_archive: int = 0  # matched pages that go to the archive when cold, by this rule or another
    in_archive: int = 0  # pages that match, but lie in the archive, where no rule moves them


def adopt(
    vault: Base,
    pattern: str | None = None,
    tier: str | None = None,
    *,
    tag: str | None = None,
    property: str | None = None,
    pin: bool = False,
    archive: bool | None = None,
    remove: bool = False,
    dry_run: bool = False,
) -> Adopted:
    """Add a rule for the pages that fit all that is given: a gitignore pattern, a tag, a key that is true.

    It gives them `tier`, or a `pin`, or both. With neither, they are episodic.
    With `archive` they go to the archive when cold. False sends them to the trash, against an earlier rule.
    `remove` takes out the rules for just those pages: all, or those with that tier, pin or destination.
    """
    from .config_edit import add_rule, edit_config, edit_settings, remove_rules  # `api` needs no tomlkit

    if pattern is None and tag is None and property is None:
        raise UsageError(f"Give a pattern such as daily/, or {param('tag')} or {param('property')}.")
    if tier is None and not (pin or remove):
        tier = "episodic"
    with begin(vault) as run:
        rule = Rule(
            match=None if pattern is None else path_pattern(run, pattern),
            tag=None if tag is None else tag.strip().removeprefix("#"),
            property=None if property is None else property.strip(),
            tier=None if tier is None else choice("tier", tier, TIERS),
            pinned=pin or None,
            when_cold=None if archive is None else "archive" if archive else "trash",
        )
        edit = add_rule(rule)
        if remove:
            meant = _rules_meant(run.root, rule)
            rule, edit = meant[-1], remove_rules(meant)
        adopted = _effect(run.preview(edit_config(run.root, edit, dry_run=True)), rule, removed=remove)
        if rule.match and not (remove or adopted.matched or adopted.in_trash or adopted.in_archive):
            _check_spelling(run, rule.match)
    if not dry_run:
        edit_settings(vault, edit)
    return adopted._replace(dry_run=dry_run)


def _check_spelling(run: Run, pattern: str) -> None:
    """A rule may wait for pages to come, but not for those that are there in another letter case."""
    paths = [path for path in View(run).scan.paths if not path.startswith(TRASH)]
    fits, fits_folded = matcher((pattern,)), matcher((fold(pattern),))
    near = next((path for path in paths if fits_folded(fold(path))), None)
    if near and not any(map(fits, paths)):
        spelled = re.sub(r"[^/*?]+", lambda part: _as_in(near, part[0]), pattern)
        raise NotFoundError(f"No page matches `{pattern}`, as letter case matters. Did you mean `{spelled}`?")


def _as_in(path: str, text: str) -> str:
    """Where a whole name fits, that one."""
    word = re.escape(nfc(text))
    found = re.search(rf"(?i)(?<![^/]){word}(?![^/])", nfc(path)) or re.search(f"(?i){word}", nfc(path))
    return found[0] if found else text


def _rules_meant(root: str, wanted: Rule) -> list[Rule]:
    """Those for the same pages, with any tier, pin or destination that is given."""

    def scope(rule: Rule) -> tuple[str, ...]:
        return (rule.match or "").rstrip("/"), folded_tag(rule.tag or ""), (rule.property or "").lower()

    meant = [
        rule
        for rule in settings_as_written(root).rules
        if scope(rule) == scope(wanted)
        and all(getattr(wanted, key) in (None, getattr(rule, key)) for key in ("tier", "pinned", "when_cold"))
    ]
    if not meant:
        raise NotFoundError(f"There is no such rule for {wanted.label()}. `mem config rules` lists them.")
    return meant


def _effect(run: Run, rule: Rule, *, removed: bool) -> Adopted:
    """`run` has the settings as they will be."""
    swept, survey = run.settings.sweep.tiers, Survey(run)
    narrowed = Selection(paths=(rule.match,) if rule.match else (), tags=(rule.tag,) if rule.tag else ())
    replays = run.ages.in_git and rule.tier in swept and not removed  # which takes every page
    loaded = survey.view.live(EVERY_PAGE if replays else narrowed)
    matching = [page for page in loaded if rule.matches(page.note)]
    pages = [page for page in matching if not (page.archived and rule.tier in swept)]

    def loses_protection(page: Page) -> bool:
        before = page._replace(defaults=run.saved.defaults_for(page.note))
        was_safe = before.pinned or before.tier not in (None, *swept)
        return was_safe and page.tier in swept and not page.pinned

    paths = {page.path for page in pages}
    adopted = Adopted(
        dry_run=True,
        pattern=rule.match,
        tier=rule.tier,
        matched=len(pages),
        own_tier=sum(page.tier != rule.tier for page in pages) if rule.tier and not removed else 0,
        cold=sum(verdict.goes for verdict in survey.verdicts(pages)),
        problems=tuple(p for p in survey.view.problems() if p.path in paths or p == run.ages.trouble),
        folders=tuple(sorted({top_folder(page.path) for page in pages})),
        overridden=tuple(sorted(page.path for page in pages if loses_protection(page))),
        in_trash=sum(rule.matches(page.note) for page in survey.view.trashed()),
        tag=rule.tag,
        property=rule.property,
        pinned=bool(rule.pinned),
        removed=removed,
        when_cold=rule.when_cold,
        to_archive=sum(
            page.when_cold == "archive" and page.tier in swept and not page.pinned for page in pages
        ),
        in_archive=len(matching) - len(pages),
    )
    for cost_of in run.vault.offered("RULE_COST") if pages and replays else ():
        with suppress(GitError):  # a rule needs no history
            past = cost_of(run, rule.matches, loaded)
            miss_rate = past.miss_rate if past.returns >= _ENOUGH else None
            adopted = adopted._replace(returns=past.returns, miss_rate=miss_rate)
    return adopted
