"""The brake: why a sweep stops or slows. The view is not whole, the branch is wrong, or too many would go."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from math import floor, inf, log
from pathlib import Path
from typing import NamedTuple

from ..core.config import archives_used
from ..core.disk.locations import upwards
from ..core.disk.scan import may_hold_page
from ..core.git.repository import GitError, fields, git
from ..core.local import ledger
from ..core.run.run import Run
from ..core.run.view import View
from ..core.scores.events import FORGOTTEN, went_for
from ..core.values.errors import CANNOT_OPEN, Problem
from ..core.values.page import MAX_PAGE_BYTES, Note, Page, is_agents
from ..core.values.paths import CONFIG, TRASH, is_markdown
from ..core.values.settings import Rule, Settings
from ..core.values.times import DAY
from .policy import REASONS_TO_GO, Verdict
from .presence import Presence

BRAKE_PAGES = 20  # this many are never too many, and may go for each day of use
_LOCKED = "is encrypted"
_DETACHED = "git has no branch checked out"
_GARBLED_LINK = r"(?:\[\[|\][(:])[^\n\])]{0,500}\ufffd"


class Cause(NamedTuple):
    """Why a sweep stops. `too-many` stops only trashing and purging. The other kinds stop everything."""

    kind: str  # `gap`, `emptied-rule`, `branch` or `too-many`
    message: str  # the end of a sentence
    brief: str  # the same, with no page's name
    keys: frozenset[str] = frozenset()  # by which a gap is remembered, once the user has accepted it
    # Another checkout can see what this one cannot. Then even an accepted gap leaves purging to that one.
    seen_elsewhere: bool = False


def baseline(
    view: View, swept: tuple[str, ...], accepts: Callable[[Cause], bool] | None
) -> dict[str, object]:
    """The branch, settings and accepted gaps, for the next sweep. `accepts` is given only with `yes`."""
    run, last = view.run, ledger.last_run(view.run.root)
    found: dict[str, object] = {"branch": (run.ages.repository and run.ages.repository.branch) or last.branch}
    if accepts:
        found["approved_at"] = floor(run.now)
    if swept == run.settings.sweep.tiers:
        found["settings"] = _settings_digest(run.settings, swept)
    if accepts or last.accepted:  # a gap that has closed is forgotten, and so stops a sweep if it opens again
        before = set(last.accepted.split())
        keys = (gap.keys if accepts and accepts(gap) else gap.keys & before for gap in _all_gaps(view))
        found["accepted"] = " ".join(sorted(set[str]().union(*keys)))
    return found


# Gaps in the view. What is out of sight may link to a page, or be what a rule protected.


def gaps(view: View, *, cold: Sequence[Page] = (), purging: bool = False) -> list[Cause]:
    """The gaps that stop a run which would trash these `cold` pages, and may be `purging`."""
    accepted = set(ledger.last_run(view.run.root).accepted.split())
    may_be_renamed = any(_is_in_unknown_folder(page, view.run.settings) for page in cold)
    found = (gap for gap in _all_gaps(view) if gap.kind != "emptied-rule" or may_be_renamed)
    return [gap for gap in found if not gap.keys <= accepted or (purging and gap.seen_elsewhere)]


def _all_gaps(view: View) -> Iterator[Cause]:
    run = view.run
    for state, paths in _unseen(view).items():
        keys = [state] if state == _LOCKED else paths
        yield _gap(f"{_some(paths)} {state}", keys, seen_elsewhere=state == _LOCKED)
    if run.ages.repository and (absent := run.ages.repository.left_out(run.settings.ignore)):
        yield _gap(f"a sparse checkout leaves out {_some(absent)}", ["sparse"], seen_elsewhere=True)
    if empty := _empty_submodules(run):
        yield _gap(f"the submodule {_some(empty)} is not checked out", empty, seen_elsewhere=True)
    for rule in run.settings.rules:
        if protects(rule, run.settings) and not is_matching(view, rule):
            verb = "pins" if rule.pins() else "protects"
            message = f"the rule for {rule.label()} in {CONFIG} {verb} no page"
            kind = "emptied-rule" if _has_archived(view, rule) else "gap"
            yield Cause(kind, message, message, _digests([message]))


def _gap(what: str, keys: list[str], *, seen_elsewhere: bool) -> Cause:
    message = f"{what}, so links from there are not seen"
    return Cause("gap", message, "part of the vault cannot be read", _digests(keys), seen_elsewhere)


def _digests(keys: list[str]) -> frozenset[str]:
    return frozenset(sha256(key.encode(errors="replace")).hexdigest()[:12] for key in keys)


def _some(paths: list[str]) -> str:
    return paths[0] + f" and {len(paths) - 1:,} more" * (len(paths) > 1)


def _unseen(view: View) -> dict[str, list[str]]:
    """The files that can hold links or bookmarks and cannot be read, under the words for what is wrong."""
    root = view.run.root
    files = [
        (f"{each.run.root}/{problem.path}", _why_unseen(each.run.root, problem))
        for each in filter(None, (view, view.around))
        for problem in each.problems()
        if not problem.path.startswith(TRASH)
    ]
    files += (
        (file, "cannot be read") for file in (*view.editors.unreadable, *view.editor_settings.unreadable)
    )
    files += ((f"{root}/{path}", _why_not_followed(root, path)) for path in view.scan.symlinks)
    found: dict[str, list[str]] = {}
    for file, state in files:
        if state:
            found.setdefault(state, []).append(os.path.relpath(file, root).replace(os.sep, "/"))
    return found


def _why_not_followed(root: str, path: str) -> str | None:
    """An editor follows a symlink. One that leads to pages outside the vault hides their links from mem."""
    target = Path(os.path.realpath(f"{root}/{path}"))
    if path.startswith(TRASH) or target.is_relative_to(root):
        return None
    has_pages = is_markdown(path) if os.path.isfile(target) else any(target.glob("**/*.md"))
    return "is a symlink to pages elsewhere" if has_pages else None


def _why_unseen(root: str, problem: Problem) -> str | None:
    """Most pages with a problem, such as a bad header, still have their links read."""
    if problem.message.startswith(CANNOT_OPEN):
        return "cannot be opened"
    with suppress(OSError), open(f"{root}/{problem.path}", "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_PAGE_BYTES:
            return "is over 16 MiB"
        if (data := file.read()).startswith(b"\0GITCRYPT\0"):
            return _LOCKED
        if re.search(_GARBLED_LINK, data.decode(errors="replace")):
            return "is not UTF-8"
    return None


def _empty_submodules(run: Run) -> list[str]:
    if run.ages.in_git and any(os.path.isfile(f"{folder}/.gitmodules") for folder in upwards(run.root)):
        with suppress(GitError):
            rows = fields(git(run.root, "ls-files", "--stage", "-z"))
            folders = (row.partition("\t")[2] for row in rows if row.startswith("160000"))
            ours = (f for f in folders if may_hold_page(run.root, f"{f}/page.md", run.settings.ignore))
            return [folder for folder in ours if not os.path.lexists(f"{run.root}/{folder}/.git")]
    return []


# Rules that have lost their pages, as they do when a folder is renamed.


def protects(rule: Rule, settings: Settings) -> bool:
    """Whether the pages of a rule would fare worse without it."""
    decay = settings.decay
    return (
        rule.pins()
        or rule.tier not in (None, *settings.sweep.tiers)
        or rule.when_cold == "archive"
        or (rule.half_life_days or 0) * decay.rate > log(2)
        or (rule.salience or 0) > decay.salience_default
    )


def feeds_sweeps(rule: Rule, settings: Settings) -> bool:
    return not rule.pins() and (rule.tier in settings.sweep.tiers or rule.when_cold is not None)


def is_matching(view: View, rule: Rule) -> bool:
    """Whether a rule has a page, or else has its folder still, which mem may have emptied."""
    settings, folder = view.run.settings, (rule.match or "").rstrip("*").strip("/").replace("\\", "")
    has_folder = bool(folder) and os.path.isdir(f"{view.run.root}/{folder}")
    reasons = ("cold", "expired", FORGOTTEN) if has_folder else ("cold",)  # a cold one will come back

    def is_live(note: Note) -> bool:
        return not (note.in_trash or settings.archive.holding(note.path)) and rule.matches(note)

    def is_protected(note: Note) -> bool:
        return (not note.in_trash or note.keys.trashed_reason in reasons) and rule.matches(note)

    if feeds_sweeps(rule, settings):  # what it has swept keeps the old path, and would hide a rename
        return has_folder or view.has_match(rule, is_live)
    return view.has_match(rule, is_protected)


def _has_archived(view: View, rule: Rule) -> bool:
    """Whether a rule has archived pages. If so, sweeps may have emptied its folder, which git drops."""

    def is_archived(note: Note) -> bool:
        folder = view.run.settings.archive.holding(note.path)
        return folder is not None and rule.matches(note._replace(path=note.path[len(folder) + 1 :]))

    return rule.when_cold == "archive" and view.has_match(rule, is_archived)


def _is_in_unknown_folder(page: Page, settings: Settings) -> bool:
    """Whether it lies in a folder that none of its rules names, which may be another rule's, renamed."""
    folders = page.path.split("/")[:-1]
    names = (rule.match.split("/") for rule in settings.rules if rule.match and rule.matches(page.note))
    return bool(folders) and not any(folders[-1] in each for each in names)


def moved_archive(run: Run, going: Sequence[Verdict]) -> Cause | None:
    """In a renamed archive the pages pass for live ones, which a rule could trash."""
    if not (going and archives_used(run.root)):
        return None
    from .archive import Archive  # on most nights no page goes

    strays = [page.path for page in filter(Archive(run).is_stray, (verdict.page for verdict in going))]
    brief = "the archive seems to have been renamed, and `archive.folder` does not name it"
    return Cause("gap", f"{brief} (see {_some(strays)})", brief) if strays else None


def wrong_branch(run: Run) -> Cause | None:
    """Another branch may have older settings, and what is committed on no branch is soon lost.

    Before the first sweep, or once its branch is gone, the usual one is that with the latest commit.
    """
    branch = run.ages.repository.branch if run.ages.repository else None  # empty on a detached HEAD
    usual = ledger.last_run(run.root).branch
    if branch is None or (branch and branch == usual):
        return None
    if not branch:
        return Cause("branch", _DETACHED, _DETACHED)
    rows = git(run.root, "for-each-ref", "--format=%(refname:lstrip=2) %(committerdate:unix)", "refs/heads")
    times = {name: int(at) for name, at in map(str.split, os.fsdecode(rows).splitlines())}
    if usual not in times:
        usual = max(times, key=lambda name: (times[name], name == branch)) if branch in times else branch
    message = f"the branch `{branch}` is checked out, and sweeps run on `{usual}`"
    return None if usual == branch else Cause("branch", message, message)


# A sweep that would trash most of the pages that can decay.


def too_many(view: View, going: Sequence[Verdict], swept: tuple[str, ...]) -> tuple[int, Cause | None]:
    """How many of these pages may go to the trash now, or why the sweep must stop and ask."""
    run, tonight, last = view.run, len(going), ledger.last_run(view.run.root)
    can_decay = sum(
        count
        for group, count in (view.census.items() if going else ())
        if group.tier in swept and group.when_cold == "trash" and not (group.pinned or group.unreadable)
    )
    approved = last.approved_at if last.approved_at is not None and last.approved_at <= run.now else -inf
    # Finding out who was here takes a pass over the vault, which a usual night can do without.
    if not tonight or not _is_most(tonight, len(view.trashed_between(approved + 1, run.now)), can_decay):
        return tonight, None
    presence = Presence(view, by_person=not all(is_agents(v.page.note.project) for v in going))
    unseen = _swept_since(view, max(approved + 1, presence.last_use))
    if not _is_most(tonight, unseen, can_decay):
        return tonight, None
    if presence.is_there and last.settings == _settings_digest(run.settings, swept):
        days_of_use = {at // DAY for at in presence.uses if at // DAY > (last.swept_at or run.now) // DAY}
        taken = _swept_since(view, max(approved + 1, presence.last_visit))
        return max(0, BRAKE_PAGES * max(1, len(days_of_use)) - taken), None
    cause = f"this sweep would trash {tonight:,} of the {can_decay:,} pages that can decay"
    cause += f", and {unseen:,} more have gone since the vault was last used" * bool(unseen)
    return tonight, Cause("too-many", cause, "most of the pages that can decay would go to the trash")


def _settings_digest(s: Settings, swept: tuple[str, ...]) -> str:
    """Of the settings that decide which pages go. While it stays the same, pages go cold merely by time."""
    decay = s.decay._replace(hard_delete_after_days=0)
    sweep = s.sweep._replace(tiers=swept, purge=True, idle_days=0, report="")
    return sha256(repr((s.model, s.ignore, decay, s.fsrs, sweep, s.rules)).encode()).hexdigest()[:12]


def _is_most(tonight: int, unseen: int, can_decay: int) -> bool:
    """`unseen` pages were swept since the vault was last used. They could decay too."""
    return tonight + unseen > max(BRAKE_PAGES, (can_decay + unseen) / 2)


def _swept_since(view: View, time: float) -> int:
    files = view.trashed_between(floor(time) if time > -inf else time, view.run.now)
    return sum(went_for(page) in REASONS_TO_GO for page in view.at([place for place, _ in files]))
