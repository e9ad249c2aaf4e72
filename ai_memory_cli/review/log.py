"""What was trashed, brought back and purged.

This machine's log knows only its own doings. The trash itself, and git's history, tell of the rest.
"""

from datetime import datetime
from math import inf
from typing import NamedTuple

from ..core.git.repository import GitError, Repository
from ..core.git.turnover import turnovers
from ..core.local import log as own_log
from ..core.local.log import Logged
from ..core.run.arguments import Duration, Moment, checked_limit, time_ago
from ..core.run.base import Base
from ..core.run.run import begin
from ..core.run.write import writing
from ..core.values.page import Note
from ..core.values.paths import TRASH, nfc, unnumbered
from ..core.values.times import to_datetime
from ..sweep.results import TrashEntry
from ..sweep.survey import Survey
from ..sweep.trash import purged_soon
from ..sweep.trash_policy import is_ours


class Event(NamedTuple):
    at: datetime
    action: str  # trashed, restored, revived or purged
    path: str  # outside the trash
    reason: str | None  # why it was trashed or revived


class Log(NamedTuple):
    events: tuple[Event, ...]
    purged_soon: tuple[TrashEntry, ...]  # within two weeks
    notices: tuple[str, ...] = ()


def log(vault: Base, *, since: Moment | Duration | None = None, limit: int | None = None) -> Log:
    """What was trashed, brought back and purged, here and in other clones, latest first."""
    limit = checked_limit(limit)
    with begin(vault) as run:
        start, survey = -inf if since is None else time_ago(run.now, since, "since"), Survey(run)
        dated = [_trashing(fate.page.note) for fate in survey.trash if is_ours(fate.page.note)]
        committed: list[Logged] = []
        notices = []
        try:
            if repository := run.ages.repository:
                dated_by_git, committed = _history(repository, run.now - own_log.KEPT)
                dated += dated_by_git
        except GitError as error:
            notices.append(f"What only git's history knows of is left out. {error}")
        events = own_log.load(run.root)
        known = {(event.at, *_deed(event)) for event in events}
        by_key = {(event.at, *_deed(event)): event for event in dated}
        events += (event for key, event in by_key.items() if key not in known)
        events += _unknown(committed, events)
        latest = sorted((event for event in events if event.at >= start), key=lambda event: event.at)[::-1]
        return Log(
            events=tuple(
                Event(at=to_datetime(e.at), action=e.action, path=e.path, reason=e.reason)
                for e in latest[:limit]
            ),
            purged_soon=purged_soon(survey),
            notices=tuple(notices),
        )


def clear_log(vault: Base) -> None:
    """Delete this machine's log, and with it the names of the purged pages."""
    with begin(vault) as run, writing(run):
        own_log.clear(run.root)


def _trashing(note: Note) -> Logged:
    return Logged(note.keys.trashed_at or 0, "trashed", note.home, note.keys.trashed_reason)


def _deed(event: Logged) -> tuple[str, str]:
    """Git cannot tell a revival from a restore."""
    return "restored" if event.action == "revived" else event.action, nfc(event.path)


def _unknown(committed: list[Logged], known: list[Logged]) -> list[Logged]:
    """A commit comes some time after the deed, so each known event stands for the commit nearest to it."""
    by_deed: dict[tuple[str, str], list[Logged]] = {}
    for event in committed:
        by_deed.setdefault(_deed(event), []).append(event)
    for event in known:
        if same := by_deed.get(_deed(event)):
            same.remove(min((abs(other.at - event.at), index, other) for index, other in enumerate(same))[2])
    return [event for same in by_deed.values() for event in same]


class _History(NamedTuple):
    dated: list[Logged]  # by the page's own `trashed_at`
    committed: list[Logged]  # by the commit's time


def _history(repository: Repository, since: float) -> _History:
    from ..core.git.versions import read_versions  # outside git, the log needs no YAML

    found, commits = _History([], []), list(turnovers(repository, since))
    for commit in (commit for commit in commits if commit.subject.startswith("mem sweep: ")):
        # Into a trash that git ignores. A page that git has in the trash has keys that tell more.
        arrived = {unnumbered(place) for place in commit.added}
        gone = (p for p in commit.deleted if not p.startswith(TRASH) and unnumbered(TRASH + p) not in arrived)
        found.committed.extend(Logged(commit.at, "trashed", path, None) for path in gone)
    emptying = [commit for commit in commits if any(path.startswith(TRASH) for path in commit.deleted)]
    texts = {text for c in emptying for path, text in c.deleted.items() if path.startswith(TRASH)}
    texts |= {text for c in emptying for path, text in c.added.items() if not path.startswith(TRASH)}
    versions = read_versions(repository.root, list(texts), True) if texts else {}
    for commit in emptying:
        back_at = {versions[text].digest: path for path, text in commit.added.items() if text in versions}
        for place, text in commit.deleted.items():
            version = versions.get(text) if place.startswith(TRASH) else None
            if version is None or not is_ours(note := Note(place, version.keys, "")):
                continue
            found.dated.append(_trashing(note))
            if path := note.home if note.home in commit.added else back_at.get(version.digest):
                found.committed.append(Logged(commit.at, "restored", path, None))
            else:
                found.committed.append(Logged(commit.at, "purged", note.home, note.keys.trashed_reason))
    return found
