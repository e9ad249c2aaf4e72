"""Coming back: every way in which a page returns, and what follows from it.

| the file is  | the evidence                              | so it                   | decided by       |
|--------------|-------------------------------------------|-------------------------|------------------|
| live         | it still has its trash keys               | is renewed              | `recognised`     |
| live         | this machine moved it away after its edit | is renewed              | `recognised`     |
| live         | mem brought it back from the archive      | is renewed, with no key | `recognised`     |
| live         | a commit removed it after its edit        | is renewed              | `renewed_by_git` |
| live         | it has a `revived_at` from another clone  | is held for a while     | `revived_abroad` |
| in the trash | it has been edited, read or pinned there  | comes back, renewed     | `why_it_returns` |
| in the trash | a fast clock's sweep took it too early    | comes back as it was    | `why_it_returns` |
| in the trash | it went cold, and something now wants it  | comes back as it was    | `why_it_returns` |
| in the trash | it was missing from there for a while     | starts its window again | `Stays`          |

A page that another clone purged while a read of it was queued here is fetched from git into the trash, where
it counts as read. `sweep/from_git.py` does that.
"""

from collections.abc import Iterable
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from math import floor, inf

from ..local import ledger
from ..scores.events import fresh_start, has_changed, is_ours, went_for
from ..values.page import Page
from ..values.paths import TRASH
from ..values.times import DAY, LAST
from .ages import Ages
from .clocks import CLOCK_SLACK, redated, trashed_early

CHANGED = "changed"
_LONGEST_PAUSE = 32 * DAY  # in a vault's use. After a longer one, the clock may have jumped
_COPY = "files in the trash"


class Evidence:
    """What a run knows of where pages have been: git's history, and this machine's ledgers."""

    def __init__(self, root: str, now: float, ages: Ages) -> None:
        self.root, self.now, self.ages = root, now, ages
        self.uses: set[float] = set()  # by a person, for a writer to record

    @cached_property
    def emptied(self) -> dict[str, float]:
        return ledger.EMPTIED.read(self.root)

    @cached_property
    def revived(self) -> dict[str, float]:
        return ledger.REVIVED.read(self.root)

    @cached_property
    def unarchived(self) -> dict[str, float]:
        return ledger.UNARCHIVED.read(self.root)

    @cached_property
    def latest_known(self) -> float:
        """The latest time at which this machine has seen the vault used. A clock behind it is slow."""
        return max((self.now, *self.uses, *ledger.uses(self.root)))


def recognised(run: Evidence, page: Page) -> Page:
    """A live page, renewed if its own keys or this machine's records show that it came back."""
    path = page.note.path
    if page.note.keys.trashed_at is not None:
        return fresh_start(page, run.now)
    if path in run.emptied and page.tier and page.present_since < run.emptied[path] <= run.now:
        if page.when_cold == "trash":
            return fresh_start(page, run.now)
        del run.emptied[path]
        run.unarchived[path] = floor(run.now)
    if path in run.unarchived and page.present_since < run.unarchived[path] <= run.now:
        return _renewed(page, run.unarchived[path])
    return page


def renewed_by_git(run: Evidence, page: Page) -> Page | None:
    """A `git revert` in another clone leaves no other trace. Ask it only of pages that would go."""
    if page.note.in_trash or run.ages.committed(page.path).deleted <= page.present_since:
        return None
    at = _put_back_at(run, page.path, page.present_since)
    return _renewed(page, at) if -inf < at <= run.now else None


def _renewed(page: Page, at: float) -> Page:
    if page.when_cold == "archive" and not page.is_expired(at):  # such a page never needs a key
        return page._replace(edited_at=at, age_source="its return from the archive")
    return fresh_start(page, at)


def _put_back_at(run: Evidence, path: str, seen_at: float) -> float:
    """When a file last came back after a commit had removed it, or -inf. It was there at `seen_at`."""
    past = run.ages.committed(path)
    if not 0 < past.deleted <= run.now:
        return -inf
    if past.exists:
        return past.added
    return run.now if seen_at < past.deleted else -inf  # its return is not committed yet


def revived_abroad(run: Evidence, page: Page) -> float | None:
    """When another clone's sweep brought a page back, for a reason that may be out of sight here."""
    at = page.keys.revived_at
    return None if page.note.in_trash or run.revived.get(page.path) == at else at


def why_it_returns(page: Page, now: float, reason: str | None, hold: str | None) -> str | None:
    """Why a trashed page comes back. `reason` is why it would escape the trash if live, or else None.

    `hold` is its first hold's reason. No hold brings back a page that was forgotten or had expired.
    """
    if has_changed(page):
        return CHANGED
    if reason is None or went_for(page) not in ("cold", "expired"):
        return None
    if trashed_early(page, now) and reason != "cold":
        return reason
    if went_for(page) != "cold":
        return None
    if page.pinned or page.protected_by_rule:
        return reason
    return hold or ("archive" if reason == "cold" else None)


def may_return_unasked(page: Page) -> bool:
    """Whether a trashed page's own file or rules could bring it back, or change its dates.

    A nightly sweep looks only at these, and at those that something outside them points to. Any other page
    is judged when it is due to be purged. The cache stores the answer: `mem reindex` after changing this.
    """
    note, keys = page.note, page.keys
    return is_ours(note) and bool(
        has_changed(page)
        or redated(page, LAST) is not page
        or (page.pinned or page.protected_by_rule or page.when_cold == "archive")
        or (note.tasks or note.flags or note.unwritable or "template" in note.fields)
        or (keys.opened_at or keys.expires_at or keys.trashed_from)
        or (note.due or 0) > min(page.edited_at, page.used_at)
    )


class Stays:
    """Since when each file has lain in the trash without a break.

    Each sweep and purge records the files that it leaves there. One that was trashed before that record, but
    is not in it, has arrived since: from a backup, by `git revert`, or late from another clone.

    A backup of the whole vault puts back an old record too. So the cache, which is outside the vault, has
    a copy of this machine's last one, and a file must be in both.
    """

    def __init__(self, run: Evidence) -> None:
        self._run, record = run, ledger.IN_TRASH.read(run.root)
        copy = run.ages.cache.recall(_COPY) or record
        if copy.get("uses", 0) < record.get("uses", 0):  # the copy is the older: cron may have its own cache
            copy = record
        self._since = {key: max(at, copy[key]) for key, at in (record or copy).items() if key in copy}
        self._recorded_at = self._since.get("", -inf)

    def start(self, place: str, trashed_at: float) -> float:
        return min(self._starts(place, trashed_at).values())

    def record(self, files: Iterable[tuple[str, float]]) -> None:
        """Each file's place and `trashed_at`. Needs the vault's lock."""
        run = self._run
        record = {"": floor(run.now), "uses": len(ledger.uses(run.root))}
        record |= {key: floor(at) for file in files for key, at in self._starts(*file).items()}
        ledger.IN_TRASH.replace(run.root, record.items())
        run.ages.cache.remember(_COPY, record)

    def _starts(self, place: str, trashed_at: float) -> dict[str, float]:
        run, key = self._run, _key(place, trashed_at)
        since = self._since[key] if key in self._since else self._arrival(place, trashed_at)
        since = max(trashed_at, since, _put_back_at(run, place, since + CLOCK_SLACK))
        if since <= run.now + CLOCK_SLACK:
            return {key: since}
        # Either that clock was fast or this one is slow, so a second window runs by this one.
        return {key: since, f"{key}+": self._since.get(f"{key}+", run.now) if self._is_steady else run.now}

    @cached_property
    def _is_steady(self) -> bool:
        """Whether days of use lead from the last record to now. A slow clock that is put right skips them."""
        then, now = self._recorded_at, self._run.now
        since_then = ledger.uses(self._run.root)[int(self._since.get("uses", 0)) :]
        times = [then, *sorted(at for at in since_then if then < at < now), now]
        return all(0 <= end - start <= _LONGEST_PAUSE for start, end in pairwise(times))

    def _arrival(self, place: str, trashed_at: float) -> float:
        """When a file came that is not in the record. One from elsewhere came no earlier than its commit."""
        run = self._run
        trashed_here = run.emptied.get(place.removeprefix(TRASH)) == floor(trashed_at)
        # A slow clock may have dated the record, and then a file that seems newer than it may be older.
        if trashed_at < self._recorded_at or (self._since and not (trashed_here or self._is_steady)):
            return run.latest_known
        return trashed_at if trashed_here else min(run.ages.committed(place).added, run.now)


def _key(place: str, trashed_at: float) -> str:
    """A digest, since a file's name can be its title."""
    return sha256(f"{place} {floor(trashed_at)}".encode(errors="replace")).hexdigest()[:12]
