"""What was trashed, archived, brought back and purged.

This machine's log knows only its own doings. The trash itself, and git's history, tell of the rest.
"""

from collections.abc import Iterator
from datetime import datetime
from math import inf
from typing import NamedTuple

from ..core.git.history import Change, PastCommit, commits, live_path
from ..core.git.repository import GitError
from ..core.local import log as own_log
from ..core.local.log import Logged
from ..core.run.base import Base, Duration, Moment, checked_limit, time_ago
from ..core.run.run import Run, begin, writing
from ..core.scores.events import is_ours
from ..core.values.page import Keys, Note
from ..core.values.paths import TRASH, nfc
from ..core.values.times import DAY, iso, to_datetime
from ..sweep.results import TrashEntry
from ..sweep.survey import Survey
from .status import purged_soon


class Event(NamedTuple):
    at: datetime
    action: str  # trashed, archived, restored, revived or purged
    path: str  # outside the trash and the archive
    reason: str | None  # why it was trashed, archived or revived


class Log(NamedTuple):
    events: tuple[Event, ...]
    purged_soon: tuple[TrashEntry, ...]  # within two weeks
    notices: tuple[str, ...] = ()


def log(vault: Base, *, since: Moment | Duration | None = None, limit: int | None = None) -> Log:
    """What was trashed, archived, brought back and purged, here and in other clones, latest first."""
    limit = checked_limit(limit)
    with begin(vault) as run:
        start, survey = -inf if since is None else time_ago(run.now, since, "since"), Survey(run)
        dated = [_trashing(fate.page.note) for fate in survey.trash if is_ours(fate.page.note)]
        committed: list[Logged] = []
        notices = []
        try:
            if run.ages.repository and run.ages.repository.head:
                dated_by_git, committed = _from_git(run)
                dated += dated_by_git
        except GitError as error:
            notices.append(f"What only git's history knows of is left out. {error}")
        events = own_log.load(run.root)
        known = {(event.at, *_deed(event)) for event in events}
        by_key = {(event.at, *_deed(event)): event for event in dated}
        events += (event for key, event in by_key.items() if key not in known)
        events += _unknown(committed, events)
        latest = sorted((event for event in events if event.at >= start), key=lambda event: event.at)[::-1]
        shown = (Event(to_datetime(e.at), e.action, e.path, e.reason) for e in latest[:limit])
        return Log(events=tuple(shown), purged_soon=purged_soon(survey), notices=tuple(notices))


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
            gaps = [abs(other.at - event.at) for other in same]
            del same[gaps.index(min(gaps))]
    return [event for same in by_deed.values() for event in same]


def _from_git(run: Run) -> tuple[list[Logged], list[Logged]]:
    """The events that a page's own `trashed_at` dates, and those that only their commit does."""
    from .versions import read_versions  # outside git, the log needs no YAML

    since = f"--since={iso(to_datetime(max(DAY, run.now - own_log.KEPT)))}"
    history = list(commits(run.root, since, "HEAD", archive=run.settings.archive))
    dated, committed = [], [event for commit in history for event in _by_paths(run, commit)]
    emptying = [commit for commit in history if any(map(_left_trash, commit.changes))]
    changes = (change for commit in emptying for change in commit.changes)
    texts = {c.old or c.new for c in changes if _left_trash(c) or not c.old}
    versions = read_versions(run.root, list(filter(None, texts))) if texts else {}
    for commit in emptying:
        # `restore --to` gives a page another path, and only its text shows that.
        added = (c for c in commit.changes if not (c.old or c.path.startswith(TRASH)))
        back_at = {versions[c.new].digest: c.path for c in added if c.new in versions}
        for change in filter(_left_trash, commit.changes):
            version = versions.get(change.old or "")
            if version and is_ours(note := Note(change.source or change.path, version.keys, "")):
                dated.append(_trashing(note))
                path = change.path if change.source else back_at.get(version.digest)
                deed = ("restored", path, None) if path else ("purged", note.home, note.keys.trashed_reason)
                committed.append(Logged(commit.authored_at, *deed))
    return dated, committed


def _by_paths(run: Run, commit: PastCommit) -> Iterator[Logged]:
    """The events that leave no keys in git to tell of them."""
    for path, _, new, source, archiving in commit.changes:
        if source and archiving:
            yield Logged(commit.authored_at, "archived", source, None)
        elif source and path == live_path(source, run.settings.archive):
            yield Logged(commit.authored_at, "restored", path, None)
        elif not (new or path.startswith(TRASH)) and commit.subject.startswith("mem sweep: "):
            # It went to a place that git ignores.
            when_cold = run.settings.defaults_for(Note(path, Keys(), "")).when_cold
            yield Logged(commit.authored_at, "archived" if when_cold == "archive" else "trashed", path, None)


def _left_trash(change: Change) -> bool:
    is_there = change.new and change.path.startswith(TRASH)
    return (change.source or change.path).startswith(TRASH) and not is_there
