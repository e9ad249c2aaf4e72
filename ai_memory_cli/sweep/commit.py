"""`--commit`: one commit of what a sweep or a sync changed. And when neither may run at all."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..core.git import repository as commits
from ..core.git.privacy import ATTRIBUTES, Listing
from ..core.git.repository import GitError, Repository, ignored, tracked_paths
from ..core.run.run import Run
from ..core.values.errors import MemError, Problem, param
from ..core.values.page import Page
from ..core.values.paths import ARCHIVED, CONFIG, TRASH, is_markdown, nfc
from .apply import Applier
from .archive import files_under, move_for

_LISTED = 50  # pages named under each heading of the message


class Commit(NamedTuple):
    id: str | None = None  # None where there was nothing to commit, or git refused
    pages: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # changed by mem, but holding uncommitted work of the user's


class GitBusyError(MemError):
    code = "git-busy"


def check_git(run: Run, *, commit: bool = False) -> None:
    """Refuse before anything changes. Half-merged pages are no ground for a verdict."""
    repository = run.ages.repository
    if repository and (operation := repository.operation()):
        raise GitBusyError(
            f"A git {operation} is under way, so nothing changed.\n"
            "Finish or abort it first. `mem git resolve` settles conflicts over trashed pages."
        )
    if commit:
        check_can_commit(run.root)


def check_can_commit(root: str) -> None:
    Repository.needed(root, param("commit"))
    commits.check_identity(root)


def commit_changes(applier: Applier, command: str, also: Iterable[str] = ()) -> Commit:
    """`also` are other files that mem wrote. A refusal by git is one more of the applier's failures."""
    root, done, tracked = applier.run.root, applier.done, applier.clean | applier.dirty
    steps: dict[str, list[tuple[Page, str | None]]] = {  # each page, and where it is now
        "trash": [(page, applier.places[page.path]) for page in done["trash"]],
        "archive": [(page, applier.places[page.path]) for page in done.get("archive", ())],
        "revive": [(page, page.note.home) for page in done["revive"]],
        "purge": [(page, None) for page in done["purge"] if nfc(page.path) in tracked],
        "update": [(page, page.path) for page in done["update"]],
    }
    ours = {verb: [step for step in each if _is_ours(applier, *step)] for verb, each in steps.items()}
    moves = {page.path: place for each in ours.values() for page, place in each}
    left_out = sorted(p.note.home for each in steps.values() for p, _ in each if p.path not in moves)
    untracked = (page.note.home for page in done["purge"] if nfc(page.path) not in tracked)
    left_out += (path for path in untracked if nfc(path) in applier.dirty)  # its trashing is not committed
    names = {verb: sorted(page.note.home for page, _ in each) for verb, each in ours.items() if each}
    made = Commit(left_out=tuple(left_out))
    try:
        beside = _beside_pages(applier, moves, also, archived="archive" in names)
        known = [*moves, *(path for path in beside if nfc(path) in tracked)]
        new = {place for path, place in moves.items() if place and place != path}
        new.update(path for path in beside if nfc(path) not in tracked)
        if not (new := new - ignored(root, new)) and not known:
            return made
        id = commits.commit(root, known, sorted(new), _message(command, names))
    except (GitError, OSError) as error:
        message = f"the pages were changed but not committed, so commit them yourself. {error}"
        applier.failures.append(Problem(".", None, message))
        return made
    return made._replace(id=id, pages=tuple(sorted(name for each in names.values() for name in each)))


def _is_ours(applier: Applier, page: Page, place: str | None) -> bool:
    """An untracked or ignored page is the user's too: its copy in the trash must not be published."""
    from ..core.pages.document import Document  # a warm dry run needs no YAML

    root = applier.run.root
    if nfc(page.path) not in applier.clean:
        return False
    if place is None:
        return True
    if nfc(place) in applier.dirty or (place != page.path and os.path.lexists(f"{root}/{page.path}")):
        return False
    with suppress(OSError, ValueError):
        data = Path(root, place).read_bytes()
        if place.endswith(f"/{page.path}") and not place.startswith(TRASH):  # it went to the archive
            data = move_for(root, place.removesuffix(f"/{page.path}"), page.path).text_out(data)
        return Document(data.decode()).digest == page.note.digest  # no editor has saved it since
    return False


def _beside_pages(
    applier: Applier, moves: dict[str, str | None], also: Iterable[str], *, archived: bool
) -> set[str]:
    """The changed files that must be committed with the pages, if other clones are to understand them."""
    root, archive = applier.run.root, applier.run.settings.archive
    folders = {os.path.dirname(path) for move in moves.items() for path in move if path}
    listings = (Listing(root, folder, ATTRIBUTES) for folder in folders)
    found = {*also, *(listing.path for listing in listings if not listing.is_users)}
    if archived:
        found |= {CONFIG, *(f"{ARCHIVED}/{path}" for path in files_under(f"{root}/{ARCHIVED}"))}
    # The settings and a page in the archive may hold uncommitted work of the user's.
    shared = {path for path in found if path == CONFIG or (is_markdown(path) and archive.holding(path))}
    found = {
        path
        for path in found
        if nfc(path) in applier.clean or (path not in shared and os.path.lexists(f"{root}/{path}"))
    }
    if not applier.clean:  # nothing has been committed yet
        return set()
    unchanged = tracked_paths(Repository.at(root)).clean if found else set()
    return {path for path in found - {*moves, *moves.values()} if nfc(path) not in unchanged}


def _message(command: str, names: dict[str, list[str]]) -> str:
    if not names:
        return f"mem {command}: update the report"
    total = sum(map(len, names.values()))
    counts = ", ".join(f"{verb} {len(paths)}" for verb, paths in names.items())
    lines = [f"mem {command}: {counts} page{'' if total == 1 else 's'}"]
    headings = {
        "trash": f"Moved to {TRASH}",
        "archive": "Moved to the archive",
        "revive": "Brought back, because they changed in the trash or are wanted again",
        "purge": "Deleted from the trash",
        "update": "Reads and edits recorded",
    }
    for verb, paths in names.items():
        lines += ["", f"{headings[verb]}:"]
        lines += (f"  {path if path.isprintable() else ascii(path)}" for path in paths[:_LISTED])
        if len(paths) > _LISTED:
            lines.append(f"  and {len(paths) - _LISTED} more")
    return "\n".join(lines)
