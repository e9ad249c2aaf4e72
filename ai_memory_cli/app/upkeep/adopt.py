"""Giving a tier to existing pages by a rule, without writing to any of them."""

from contextlib import suppress
from typing import NamedTuple

from ...domain.errors import Problem
from ...domain.page import TIERS, Page
from ...domain.paths import top_folder
from ...domain.selection import Selection
from ...store.git.repository import GitError
from ..backtest.backtest import cost_for
from ..core.arguments import choice
from ..core.base import Base
from ..core.run import begin
from ..core.selection import path_pattern
from ..core.write import writing
from ..survey import Survey


class Adopted(NamedTuple):
    dry_run: bool
    pattern: str
    tier: str
    matched: int
    own_tier: int  # matched pages that keep the tier in their front matter
    cold: int  # matched pages that the next sweep would trash
    problems: tuple[Problem, ...]
    folders: tuple[str, ...]  # the top ones that hold a match; "." is the root
    overridden: tuple[str, ...]  # pages that an earlier rule's tier protected, and that can decay now
    in_trash: int  # trashed pages that match; only a rule that protects them brings them back
    returns: int = 0  # the times that git shows the owner coming back to a page that matches
    miss_rate: float | None = None  # the share of those that would have found it in the trash


def adopt(vault: Base, pattern: str, tier: str, *, dry_run: bool = False) -> Adopted:
    """Add a rule that gives `tier` to the pages that match a gitignore pattern."""
    from ...store.config_edit import add_rule, edit_config

    with begin(vault) as run:
        pattern, tier = path_pattern(run, pattern), choice("tier", tier, TIERS)
        edit = add_rule({"match": pattern, "tier": tier})
        run = run.preview(edit_config(run.root, edit, dry_run=True))
        rule, swept, survey = run.settings.rules[-1], run.settings.sweep.tiers, Survey(run)
        pages = survey.view.live(Selection(paths=(pattern,)))

        def loses_protection(page: Page) -> bool:
            before = page._replace(defaults=run.saved.defaults_for(page.note))
            return page.tier in swept and before.tier not in (None, *swept)

        paths = {page.path for page in pages}
        adopted = Adopted(
            dry_run=dry_run,
            pattern=pattern,
            tier=tier,
            matched=len(pages),
            own_tier=sum(page.tier != tier for page in pages),
            cold=sum(verdict.trash for verdict in survey.verdicts(pages)),
            problems=tuple(p for p in survey.view.problems() if p.path in paths or p == run.ages.trouble),
            folders=tuple(sorted({top_folder(page.path) for page in pages})),
            overridden=tuple(sorted(page.path for page in pages if loses_protection(page))),
            in_trash=sum(rule.matches(page.note) for page in survey.view.trashed()),
        )
        with suppress(GitError):  # a rule needs no history
            if adopted.matched and (past := cost_for(run, rule.matches)).returns:
                adopted = adopted._replace(returns=past.returns, miss_rate=past.miss_rate)
        with writing(run, dry_run=dry_run):
            edit_config(run.root, edit, dry_run=dry_run)
        return adopted
