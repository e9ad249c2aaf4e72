"""`--commit`: one commit of what a sweep or a sync changed. And when neither may run at all."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..core.git.privacy import ATTRIBUTES, PrivateList
from ..core.git.repository import GitError, Repository, ask, git, ignored, joined, stage
from ..core.pages.document import Document
from ..core.run.run import Run
from ..core.values.errors import MemError, Problem, param
from ..core.values.page import Page
from ..core.values.paths import ARCHIVED, CONFIG, TRASH, is_markdown, nfc
from .apply import Applier
from .archive import files_under
from .archive_links import Move
from .results import Commit

_LISTED = 50  # pages named under each heading of the message
_HEADINGS = {
    "trash": f"Moved to {TRASH}",
    "archive": "Moved to the archive",
    "revive": "Brought back, because they changed in the trash or are wanted again",
    "purge": "Deleted from the trash",
    "update": "Reads and edits recorded",
}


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
    try:
        git(root, "var", "GIT_COMMITTER_IDENT")
    except GitError:
        raise GitError(
            "git does not know who is committing, so nothing changed. Set user.name and user.email."
        ) from None


def commit_changes(applier: Applier, command: str, also: Iterable[str] = ()) -> Commit:
    """`also` are other files that mem wrote. A refusal by git is one more of the applier's failures."""
    run, names, left_out = applier.run, dict[str, list[str]](), []
    paths: set[str] = set()  # those that the pages had, and have now
    for step in _HEADINGS:
        for page in applier.done[step]:
            home, went_to = page.note.home, applier.places.get(page.path)
            place = {"revive": home, "purge": None, "update": page.path}.get(step, went_to)
            if _is_ours(applier, page, place):
                names.setdefault(step, []).append(home)
                paths |= {page.path, place or page.path}
            elif place or {nfc(page.path), nfc(home)} & applier.dirty:  # else git never knew the purged page
                left_out.append(home)
    made = Commit(left_out=tuple(sorted(left_out)))
    try:
        if applier.clean:  # else nothing has been committed yet
            paths |= _beside_pages(applier, paths, also, archived="archive" in names)
        paths -= ignored(run.root, paths)
        repository = run.ages.repository or Repository.at(run.root)
        if paths and (id := _commit(repository, sorted(paths), _message(command, names))):
            return made._replace(id=id, pages=tuple(sorted(name for each in names.values() for name in each)))
    except (GitError, OSError) as error:
        message = f"the pages were changed but not committed, so commit them yourself. {error}"
        applier.failures.append(Problem(".", None, message))
    return made


def _is_ours(applier: Applier, page: Page, place: str | None) -> bool:
    """An untracked or ignored page is the user's too: its copy in the trash must not be published."""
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
            data = Move.in_vault(root, place.removesuffix(f"/{page.path}"), page.path).text_out(data)
        return Document(data.decode()).digest == page.note.digest  # no editor has saved it since
    return False


def _beside_pages(applier: Applier, paths: set[str], also: Iterable[str], *, archived: bool) -> set[str]:
    """The files that must be committed with the pages, if other clones are to understand them."""
    root, archive = applier.run.root, applier.run.settings.archive
    listings = (PrivateList(root, folder, ATTRIBUTES) for folder in set(map(os.path.dirname, paths)))
    found = {*also, *(listing.path for listing in listings if not listing.is_users)}
    if archived:
        found |= {CONFIG, *(f"{ARCHIVED}/{path}" for path in files_under(f"{root}/{ARCHIVED}"))}
    # The settings and a page in the archive may hold uncommitted work of the user's.
    shared = {path for path in found if path == CONFIG or (is_markdown(path) and archive.holding(path))}
    own = {path for path in found - shared if os.path.lexists(f"{root}/{path}")}
    return own | {path for path in found if nfc(path) in applier.clean}


def _commit(repository: Repository, paths: list[str], message: str) -> str | None:
    """The commit's id, or None if no path has changed. All else that is staged or changed stays as it is.

    The user's hooks and signing apply, and a failure leaves nothing staged.
    """
    # `git commit --only` would try every path on every file, so the commit gets an index of its own.
    root, index = repository.root, f"{repository.index_file}.mem"
    own_index = {"GIT_INDEX_FILE": index}
    try:
        git(root, "read-tree", "-i", "--reset", f"--index-output={index}", "HEAD")
        stage(root, paths, own_index)
        if ask(root, "diff-index", "--cached", "--quiet", "HEAD", "--", env=own_index)[0] == 0:
            return None
        stage(root, paths)
        git(root, "commit", "--quiet", "--message", message, env=own_index)
    except BaseException:
        with suppress(GitError):
            git(
                root, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=joined(paths)
            )
        raise
    finally:
        with suppress(OSError):
            os.unlink(index)
    return git(root, "rev-parse", "HEAD").decode().strip()


def _message(command: str, names: dict[str, list[str]]) -> str:
    if not names:
        return f"mem {command}: update the report"
    total = sum(map(len, names.values()))
    counts = ", ".join(f"{step} {len(paths)}" for step, paths in names.items())
    lines = [f"mem {command}: {counts} page{'' if total == 1 else 's'}"]
    for step, paths in names.items():
        lines += ["", f"{_HEADINGS[step]}:"]
        lines += (f"  {path if path.isprintable() else ascii(path)}" for path in sorted(paths)[:_LISTED])
        if len(paths) > _LISTED:
            lines.append(f"  and {len(paths) - _LISTED} more")
    return "\n".join(lines)
