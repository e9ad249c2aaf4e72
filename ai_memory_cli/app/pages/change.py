"""Applying one edit of mem's keys to the pages that a command names."""

from collections.abc import Callable, Sequence

from ...domain.page import Page
from ..core.named import named_pages
from ..core.run import Run
from ..core.write import reporting
from ..results import Changes, PageInfo, describe
from ..survey import Survey


def change(run: Run, names: Sequence[str], edit: Callable[[Page], Page], *, dry_run: bool = False) -> Changes:
    """`edit` is pure. One that changes nothing writes nothing."""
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


def overridden(page: PageInfo, tier: str | None) -> str | None:
    """What to say when a rule's tier holds in place of the one that was asked for."""
    if tier is None or page.tier == tier.lower():
        return None
    return f"{page.path} stays {page.tier}: a rule gives it that tier, and the tier that is not swept holds."
