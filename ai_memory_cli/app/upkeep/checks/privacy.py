"""Trashed pages that more people can read than could before."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from ....domain.paths import TRASH, nfc, unnumbered
from ....store.git.history import ever_trashed
from ....store.git.privacy import exposed
from ....store.git.repository import GitError, Repository
from ....store.trash import more_open_folders
from ...survey import Survey
from .finding import Finding

_IN_TRASH = "`mem restore` or `mem purge` it. If it was committed, git's history still has its text."
_IN_HISTORY = "Remove the path from the history, with git-filter-repo say, wherever it was pushed."


def check(survey: Survey) -> Iterator[Finding]:
    homes = {page.path: page.note.home for page in survey.view.trashed()}
    found = list(_to_users(survey.run.root, homes))
    with suppress(GitError):  # the git check reports that
        if repository := survey.run.ages.repository:
            found += _to_git(repository, homes)
    yield from sorted(found, key=lambda finding: finding.path or "")


def _to_users(root: str, homes: dict[str, str]) -> Iterator[Finding]:
    too_open = cache(lambda folder: more_open_folders(root, f"{folder}/"))
    for place, home in homes.items():
        if "/" in home and (folders := too_open(home.rpartition("/")[0])):
            message = f"{TRASH}{folders[0]} is open to more users than {folders[0]}"
            yield Finding(
                "exposed", place, None, message, "Give both the same mode and owner.", needs_action=True
            )


def _to_git(repository: Repository, homes: dict[str, str]) -> Iterator[Finding]:
    for place, guard in exposed(repository.root, homes).items():
        yield Finding("exposed", place, None, f"{guard}, but not this copy", _IN_TRASH, needs_action=True)
    left = ever_trashed(repository.root, ["HEAD"]) - set(map(nfc, homes)) if repository.head else ()
    homes = {place: unnumbered(place).removeprefix(TRASH) for place in left}
    for place, guard in exposed(repository.root, homes).items():
        message = f"{guard}, but a copy in the trash was once committed"
        yield Finding("exposed-in-history", place, None, message, _IN_HISTORY)
