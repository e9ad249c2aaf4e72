"""A new page's place among the others: the pages that it corrects, and its project."""

import os
from collections.abc import Mapping

from ..core.run.base import Many, as_tuple
from ..core.run.lookup import find
from ..core.run.run import Run, Writer, render, reporting
from ..core.run.view import View
from ..core.scores.events import outdate, reprieve
from ..core.values.errors import PageError, UsageError, param
from ..core.values.page import ALL, GLOBAL, Keys, Page, is_agents, is_named, is_visible
from .create import create
from .projects import project_of

_LASTING = ("semantic", "procedural")


def create_superseding(
    run: Writer,
    path: str | None,
    theirs: Mapping[str, object],
    body: str,
    keys: Keys,
    *,
    supersedes: Many | None = None,
    project: str | None = None,
) -> Page:
    """As `create`, and write `superseded_by` on the older pages.

    Unless told otherwise, a correction goes to the same agents as what it corrects, and lasts as long.
    """
    view = View(run)
    files = [run.read(old) for old in dict.fromkeys(find(view, name) for name in as_tuple(supersedes))]
    older = run.pages([file.note for file in files]) if files else []
    within = run.vault.within
    for file, old in zip(files, older, strict=True):
        if within is not None and not is_visible(old.note.project, within):
            raise PageError(old.path, f"it belongs to another project, {old.note.project}")
        render(file, old.with_keys(superseded_by=old.path))  # any refusal comes before the first write
    inherited = [old.note.project for old in older if is_agents(old.note.project)]
    if project := project_key(run, project) or next(iter([*inherited, *(within or ())]), None):
        theirs = {**theirs, "project": project}
    keys = keys._replace(tier=keys.tier or next((old.tier for old in older if old.tier in _LASTING), None))
    page = create(run, path, theirs, body, keys)
    for file, old in zip(files, older, strict=True):
        with reporting([], old.path, alone=True):
            run.save(file, ending(old, run.now).with_keys(superseded_by=page.path))
    return page


def ending(page: Page, now: float) -> Page:
    """An agent's fact that is no longer true gets an expiry, since its tier would keep it for ever."""
    return outdate(page, now) if _is_agents_fact(page) else page


def unmarked(page: Page) -> Page:
    """Without the mark of `stale` or `wrong`, or the expiry that came with it."""
    return (page if page.keys.superseded_by else reprieve(page)).with_keys(marked_as=None)


def _is_agents_fact(page: Page) -> bool:
    """Not the user's own, such as a decision that is kept for the record, nor one that they protect."""
    is_protected = page.pinned or page.defaults.protects
    return is_agents(page.note.project) and page.tier in _LASTING and not is_protected


def project_key(run: Run, project: str | None) -> str | None:
    """The key's value for what was typed. A folder, such as `.`, stands for its project."""
    if not (project := " ".join((project or "").split())):
        return None
    if project.lower() == GLOBAL:
        return GLOBAL
    if project.lower() in (ALL, "none"):
        raise UsageError(
            f"{param('project')}: a page for every project is `{GLOBAL}`. For none, leave it out."
        )
    if (within := run.vault.within) is not None:
        if not any(is_named(own, project) for own in within):
            raise UsageError(f"{param('project')}: give `{GLOBAL}`, or leave it out for this project.")
        return within[0]
    is_path = project.startswith((".", "~")) or os.path.isabs(project)
    if is_path and os.path.isdir(folder := os.path.join(run.cwd or ".", os.path.expanduser(project))):
        return project_of(folder, run.root, record=isinstance(run, Writer) and not run.dry_run).ids[0]
    return project
