"""Following each page through a git log: across exact renames, into the trash and out again."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...domain.paths import TRASH, unnumbered
from .history import Change


class Step(NamedTuple):
    """One commit's change to a page. `old` is None where the page arrives, `new` where it leaves."""

    commit: int
    at: int
    path: str
    old: str | None
    new: str | None


Trail = list[Step]


def follow(log: Iterable[tuple[str, list[Change]]], is_page: Callable[[str], bool]) -> list[Trail]:
    """A page that arrives where one had left goes on that trail: only its text can tell if it is the same."""
    trails: list[Trail] = []
    # A trail stays under its old paths too, because another branch may still edit the page there.
    seen: dict[str, Trail] = {}
    for commit, (stamp, changes) in enumerate(log):
        at = int(stamp or 0)
        moved: dict[str, Trail] = {}
        for status, path, source, old, new in _paired(changes):
            trail = seen.get(source or path)
            if not is_page(path.removeprefix(TRASH)):
                if trail and source:
                    trail.append(Step(commit, at, source, old, None))
            elif status == "D":
                if trail and trail[-1].path == path:
                    trail.append(Step(commit, at, path, old, None))
            elif trail and (status != "A" or trail[-1].new is None):
                place = path if source or status == "A" else trail[-1].path
                trail.append(Step(commit, at, place, None if status == "A" else old, new))
                moved[path] = trail
            elif not path.startswith(TRASH):
                trails.append(trail := [Step(commit, at, path, None, new)])
                moved[path] = trail
        seen.update(moved)
    return trails


def _paired(changes: list[Change]) -> list[Change]:
    """mem writes keys to a page as it crosses into the trash or out, so git sees no exact rename."""
    crossing = [change for change in changes if change.path.startswith(TRASH) and change.status in "AD"]
    if not crossing:
        return changes
    rest = {(change.status, change.path): change for change in changes}
    moves = []
    for trashed in crossing:
        home, opposite = trashed.path.removeprefix(TRASH), "D" if trashed.status == "A" else "A"
        if live := rest.pop((opposite, home), None) or rest.pop((opposite, unnumbered(home)), None):
            del rest[trashed.status, trashed.path]
            left, arrived = (live, trashed) if trashed.status == "A" else (trashed, live)
            moves.append(Change("R", arrived.path, left.path, left.old, arrived.new))
    return [*moves, *rest.values()]
