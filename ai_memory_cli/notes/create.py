"""Writing a new page, and never over another."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from math import floor
from unicodedata import category

import frontmatter

from ..core.disk import files
from ..core.disk.scan import may_hold_page
from ..core.pages.document import BOM
from ..core.pages.parser import HANDLER
from ..core.pages.read import PageFile, from_text
from ..core.run.base import Base, Duration, Many, as_tuple, choice, later
from ..core.run.lookup import as_on_disk, find, from_root
from ..core.run.run import Run, Writer, begin, render, reporting, writing
from ..core.run.view import View
from ..core.scores.events import backfill
from ..core.values.errors import PageError, UsageError, param
from ..core.values.page import ALL, GLOBAL, TIERS, Keys, Page, is_agents, is_named, is_visible, session_name
from ..core.values.paths import is_markdown, nfc
from .info import PageInfo
from .keys import LASTING, checked_salience, describe_alone, ending, overridden
from .projects import project_of

# Names that Windows reserves, whatever follows the dot.
_DEVICE = re.compile(r"(?i)(?:^|/)(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?:[./]|$)")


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
            # Unless told otherwise, a correction goes to the same agents as the old page, and lasts as long.
            older = _superseded(run, as_tuple(supersedes))
            projects = [old.note.project for _, old in older if is_agents(old.note.project)]
            if project := project_key(run, project) or next(iter([*projects, *(vault.within or ())]), None):
                theirs["project"] = project
            lasting = next((old.tier for _, old in older if old.tier in LASTING), None)
            made = create(run, path or _here(run), theirs, body, keys._replace(tier=keys.tier or lasting))
            for file, old in older:
                with reporting([], old.path, alone=True):
                    run.save(file, ending(old, run.now).with_keys(superseded_by=made.path))
            page = describe_alone(run, made)
        return Written(**vars(page), notices=tuple(filter(None, [overridden(page, tier)])))


def _superseded(run: Writer, names: tuple[str, ...]) -> list[tuple[PageFile, Page]]:
    """The pages that a new one corrects. Any refusal to mark them comes now, before the first write."""
    view, within, older = View(run), run.vault.within, []
    for path in dict.fromkeys(find(view, name) for name in names):
        [page] = run.pages([(file := run.read(path)).note])
        if within is not None and not is_visible(page.note.project, within):
            raise PageError(path, f"it belongs to another project, {page.note.project}")
        render(file, page.with_keys(superseded_by=path))
        older.append((file, page))
    return older


def _here(run: Run) -> str | None:
    """The current folder, if pages live there. An agent's is its project's, and no choice of a place."""
    if run.cwd and run.vault.within is None and f"{run.cwd}{os.sep}".startswith(os.path.join(run.root, "")):
        folder = from_root(run, "./")
        if may_hold_page(run.root, f"{folder}page.md", run.settings.ignore):
            return folder
    return None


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


def create(run: Writer, path: str | None, theirs: Mapping[str, object], body: str, keys: Keys) -> Page:
    """Write a page with the user's keys (`title` at least) and mem's."""
    path = as_on_disk(run.root, _place(run, path, str(theirs["title"])))
    file = _compose(path, theirs, body)
    defaults, now = run.settings.defaults_for(file.note), floor(run.now)
    tier = keys.tier or defaults.tier or "episodic"
    page = Page(file.note, keys._replace(tier=tier), defaults, now, "`updated_at`")
    page = page.with_keys(
        salience=defaults.salience_for(page.tier) if keys.salience is None else keys.salience,
        pinned=bool(keys.pinned) or tier == "working",
        created_at=now,
        access_count=0,
    )
    if run.settings.model == "fsrs":
        page = backfill(page, run.settings)
    with reporting([], path, alone=True):
        data = render(file, page)
        if not run.dry_run:
            files.create(run.root, path, data)
            run.used(page)
    return page


def _compose(path: str, theirs: Mapping[str, object], body: str) -> PageFile:
    """A page that is not on disk yet. The header comes first, so nothing in the body can set a key."""
    post = frontmatter.Post("", HANDLER)
    post.metadata.update(theirs, tier="episodic")  # so that a pin in the body is not taken for a stray one
    body = body.removeprefix(BOM).replace("\r\n", "\n").strip("\n")
    return from_text(path, f"{frontmatter.dumps(post)}\n" + (f"\n{body}\n" if body else ""))


def _place(run: Run, path: str | None, title: str) -> str:
    """A given file must be free. In a folder, a name is made from the title, numbered if taken."""
    path = from_root(run, path or "")
    if path and not path.endswith("/") and not os.path.isdir(f"{run.root}/{path}"):
        path = path if is_markdown(path) else f"{path}.md"
    else:
        base = f"{path.rstrip('/')}/{slug(title)}" if path not in ("", ".", "./") else slug(title)
        names = (f"{base}.md" if number == 1 else f"{base}-{number}.md" for number in count(1))
        # On every system, since git could not check out `aux.md` on Windows.
        usable = (name for name in names if not _DEVICE.match(name.rpartition("/")[2]))
        path = next(name for name in usable if not os.path.lexists(f"{run.root}/{name}"))
    if os.name == "nt" and (_DEVICE.search(path) or re.search(r'[<>:"|?*]|[^./][. ]+/', path)):
        raise UsageError(f"{param('path')}: Windows does not allow the name {path}.")
    if not may_hold_page(run.root, path, run.settings.ignore):
        raise UsageError(f"{param('path')}: {path} is outside the vault, or in a place that mem skips.")
    if os.path.lexists(f"{run.root}/{path}"):
        raise PageError(path, "exists already; choose another path")
    return path


def slug(title: str) -> str:
    # Marks are kept with letters and digits: many scripts write their vowels with them.
    words = "".join(
        char if category(char)[0] in "LMN" else " " for char in nfc(title).lower().replace("'", "")
    )
    return "-".join(words.split()).encode()[:100].decode(errors="ignore").strip("-") or "page"
