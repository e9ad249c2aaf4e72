"""What the git history says of each page: when it came, when its owner used it, and when it went."""

from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...core.disk.parallel import in_batches
from ...core.disk.scan import may_hold_page
from ...core.git.history import Step, Trail, commits, live_path, trails
from ...core.git.repository import GitError, Repository, in_repository
from ...core.git.versions import Text, Version, read_versions
from ...core.run.run import Run
from ...core.values.page import Keys
from ...core.values.paths import TRASH, nfc
from ...core.values.times import DAY
from .replay import Life, Use

BULK = 50  # a commit that edits more pages is a script's work, not a visit to each
_RETURNS = ("restored_at", "revived_at")


class NoHistoryError(GitError):
    code = "no-history"


class _Draft(NamedTuple):
    """One page's steps, and what its text shows each to be."""

    steps: list[Step]
    edits: list[Step]
    reads: list[float]


def read_lives(run: Run) -> list[Life]:
    """Every page that the history has held. Raises NoHistoryError, with the cause, where there is none."""
    root, settings = run.root, run.settings
    history = commits(root, _head(root), archive=settings.archive)
    followed = trails(history, cache(lambda path: may_hold_page(root, path, settings.ignore)))
    if not followed:
        raise NoHistoryError("No commit holds a page of this vault. Commit your notes, and try again later.")
    versions = _versions(run, followed)
    drafts = [draft for trail in followed for draft in _interpret(trail, versions)]
    edited = Counter(step.commit for draft in drafts for step in draft.edits)
    latest = max(step.at for trail in followed for step in trail)
    # A sweep into a trash that git ignores looks like a deletion, but for the file that lies there.
    trashed = {nfc(file.relative_to(root).as_posix()) for file in Path(root, TRASH).rglob("*")}
    swept = {d.steps[-1].path: d for d in drafts if TRASH + d.steps[-1].path in trashed}
    lives = []
    for draft in drafts:
        born, last = draft.steps[0].at, draft.steps[-1]
        uses = _once_a_day(born, [s.at for s in draft.edits if edited[s.commit] <= BULK], draft.reads)
        present = bool(last.new) or swept.get(last.path) is draft
        end = max(latest if present else last.at, uses[-1].at if uses else born)
        place = next(step.path for step in reversed(draft.steps) if not step.path.startswith(TRASH))
        version = versions.get(last.new or last.old or "")
        known = (versions[step.new] for step in draft.steps if step.new in versions)
        life = Life(
            path=live_path(place, settings.archive) if any(s.archiving for s in draft.steps) else place,
            place=place,
            born=born,
            uses=uses,
            end=end,
            present=present,
            keys=version.keys if version else Keys(),
            texts=_daily_texts(draft),
            openings=tuple({at for each in known if (at := each.keys.opened_at) is not None}),
        )
        lives.append(life)
    return lives


def _daily_texts(draft: _Draft) -> tuple[Text, ...]:
    """A sweep runs once a day, so it would have seen no more than these."""
    first = draft.steps[0]
    moves = (step for before, step in pairwise(draft.steps) if step.new and step.path != before.path)
    days: dict[float, Text] = {}
    for step in sorted({first, *draft.edits, *moves}, key=lambda step: (step.at, step.commit)):
        days[step.at // DAY] = Text(step.at, step.path.removeprefix(TRASH), step.new or "")
    return tuple(days.values())


def _head(root: str) -> str:
    if not in_repository(root):
        raise NoHistoryError("This vault is not in a git repository, so it has no history to replay.")
    repository = Repository.at(root)
    if not (head := repository.head):
        raise NoHistoryError("The git repository has no commits yet, so it has no history to replay.")
    if repository.is_shallow:
        raise NoHistoryError(
            "This is a shallow clone, so its history is cut short. Run `git fetch --unshallow`."
        )
    return head


def _versions(run: Run, followed: list[Trail]) -> dict[str, Version]:
    """mem never takes its hash off a page, so a page's last version says whether to read the others."""

    def read(ids: list[str], keyed_only: bool) -> dict[str, Version]:
        found: dict[str, Version] = {}
        for done, batch in in_batches(lambda some: read_versions(run.root, some, keyed_only), ids):
            run.progress("Reading past versions", done, len(ids))
            found |= batch
        return found

    ends = ([trail[-1], *(step for step in trail if not step.new)] for trail in followed)
    lasts = [{step.new or step.old or "" for step in steps} for steps in ends]
    versions = read(list(set().union(*lasts)), True)
    stamped = {name for name, version in versions.items() if version.keys.content_hash}
    steps = [step for trail, last in zip(followed, lasts, strict=True) if last & stamped for step in trail]
    names = dict.fromkeys(name for step in steps for name in (step.old, step.new) if name)
    return versions | read([name for name in names if name not in versions], False)


def _interpret(trail: Trail, versions: dict[str, Version]) -> list[_Draft]:
    drafts = [draft := _Draft([trail[0]], [], [])]
    for step in trail[1:]:
        old = step.old or draft.steps[-1].old or ""
        before, after = versions.get(old), versions.get(step.new or "")
        if step.old is None and not _is_restored(before, after):
            drafts.append(draft := _Draft([step], [], []))
            continue
        draft.steps.append(step)
        # The archive respells a page's links, and gives back the text that it took.
        is_back = step.path != draft.steps[-2].path and any(s.archiving and s.old == step.new for s in trail)
        if step.new in (None, old) or is_back:
            continue
        if not (step.archiving or _only_keys_changed(before, after)):
            draft.edits.append(step)
        if before and after and (after.keys.access_count or 0) > (before.keys.access_count or 0):
            # Reads wait in a queue, so the page knows their time better than the commit does.
            read_at = after.keys.last_accessed_at
            fresh = read_at is not None and read_at != before.keys.last_accessed_at
            draft.reads.append(min(read_at, step.at) if read_at and fresh else step.at)
    return drafts


def _only_keys_changed(before: Version | None, after: Version | None) -> bool:
    if before is None or after is None:
        return False
    return before.digest == after.digest and bool(before.keys.content_hash or after.keys.content_hash)


def _is_restored(before: Version | None, after: Version | None) -> bool:
    """Whether a page that left came back from the trash, by `git revert`, by hand or by `mem restore`."""
    if before is None or after is None:
        return False
    keys = after.keys
    reverted = after == before and keys.content_hash is not None
    returned = any(getattr(keys, key) not in (None, getattr(before.keys, key)) for key in _RETURNS)
    return reverted or returned or keys.trashed_at is not None


def _once_a_day(born: float, edits: list[int], reads: list[float]) -> tuple[Use, ...]:
    """The first use of each UTC day after the page's first. It is an edit if any that day was."""
    days: dict[float, float] = {}
    for at in sorted([*edits, *reads]):
        days.setdefault(at // DAY, at)
    edited = {at // DAY for at in edits}
    return tuple(Use(at, day in edited) for day, at in days.items() if day > born // DAY)
