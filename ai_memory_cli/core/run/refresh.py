"""Bringing the catalogue up to date with the files, the settings and git."""

import marshal
import os
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from ..cache.cache import SCRUB_OWED
from ..cache.catalogue import (
    BOARD,
    LIVE,
    MAY_RETURN,
    RETURNED,
    TRASHED,
    UNSTAMPED,
    Catalogue,
    Row,
    pack,
    unpack,
)
from ..cache.database import transaction
from ..config import is_blank, read_config
from ..disk.parallel import BATCH, in_batches
from ..disk.scan import Scan
from ..local import ledger
from ..scores.age import GUESS, FileTimes, last_edit, may_hide_edit, needs_stamp, text_and_date
from ..scores.events import is_ours
from ..scores.model import Curve, model_for
from ..values.errors import MemError
from ..values.links import index_keys, names
from ..values.page import PAST_KEYS, Note, Page
from ..values.paths import BOARDS, fold
from .ages import depends_on_file
from .lost_settings import HAD_SETTINGS
from .returns import may_return_unasked
from .run import Run

if TYPE_CHECKING:
    from ..pages.read import PageFile

_past_times = attrgetter(*PAST_KEYS)
_MOST_ALONGSIDE = 10_000  # pages. With more, other commands would wait too long for the one transaction


class Alongside(NamedTuple):
    """More work on each page while a new catalogue is filled, which spares reading them all twice."""

    make: Callable[[int, "PageFile"], Any]  # given its stamp. It may run in another process
    store: Callable[[Catalogue, list[Any]], None]  # given a batch of those results


def refresh(run: Run, catalogue: Catalogue, alongside: Alongside | None = None) -> Scan:
    """With nothing changed, this costs a stat of each page and no more."""
    version, started = catalogue.version, time.time_ns()
    found = run.vault.scanner(run.root, run.saved.ignore)
    if catalogue.recall("scanned") == _signature(run, found) and not any(_outdated(run, catalogue)):
        return found
    with transaction(catalogue.db):
        if catalogue.version != version:  # another process got in first, and may have seen more than we did
            started, found = time.time_ns(), run.vault.scanner(run.root, run.saved.ignore)
        is_new = catalogue.version is None and len(found.paths) <= _MOST_ALONGSIDE
        _update(run, catalogue, found, started, alongside if is_new else None)
    return found


def _signature(run: Run, found: Scan) -> tuple[int, int, str]:
    return zlib.crc32("\0".join(found.paths).encode()), hash(tuple(found.stamps)), repr(run.journal)


def _outdated(run: Run, catalogue: Catalogue) -> tuple[bool, bool]:
    """Whether the settings, and whether git, have moved on since the rows were made."""
    return (
        catalogue.recall("settings") != repr(run.saved),
        catalogue.uses_git() and catalogue.recall("git") != run.ages.state,
    )


def _update(run: Run, catalogue: Catalogue, found: Scan, started: int, alongside: Alongside | None) -> None:
    known = dict(catalogue.db.execute("SELECT path, stamp FROM pages"))
    if catalogue.recall("journal") != (naming := tuple(run.journal._replace(template=""))):
        known = dict.fromkeys(known, 0)  # any page's name may now give another day
        catalogue.remember("journal", naming)
    files = zip(found.paths, found.stamps, strict=True)
    changed = {path: stamp for path, stamp in files if known.pop(path, None) != stamp}
    gone = {record.note.digest for record in catalogue.at(known)}
    catalogue.remove(known)
    new_settings, new_git = _outdated(run, catalogue)
    run.ages.scanned(found.mtimes)
    if catalogue.uses_git() and not new_git:
        unchanged = (at for path, at in zip(found.paths, found.mtimes, strict=True) if path not in changed)
        new_git = run.ages.copy_moved_for(unchanged)
    waiting: list[tuple[int, Note]] = []  # rows to make here, after one question to git
    dated: dict[str, tuple[float, str]] = {}  # rows that stand unless git now gives another last edit
    if new_settings or new_git:
        rows = catalogue.db.execute(f"SELECT stamp, record FROM pages WHERE {new_settings} OR from_git")
        for stamp, record in rows:
            note, edited_at, source = unpack(record)
            if note.path not in changed:
                waiting.append((stamp, note))
                if not new_settings:
                    dated[note.path] = edited_at, source
    unhashed: list[tuple[str, int]] = []
    settled = True
    if changed or waiting:
        maker = _RowMaker(run, started, alongside)
        for done, (made, notes, texts, trusted, more) in in_batches(maker.read, list(changed.items())):
            catalogue.put(made)
            if alongside:
                catalogue.reserve((note.path, stamp) for stamp, note in notes)
                alongside.store(catalogue, more)
            waiting += notes
            unhashed += texts
            settled &= trusted
            run.progress("Reading pages", done, len(changed))
        times = run.ages.of([note for _, note in waiting])
        waiting = [
            (stamp, note)
            for stamp, note in waiting
            if note.path not in dated or dated[note.path] != last_edit(note, times(note))
        ]
        for start in range(0, len(waiting), BATCH):
            catalogue.put(maker.rows(waiting[start : start + BATCH], times))
    if unhashed:
        _record_first_texts(run.root, unhashed)
    if gone and gone - {record.note.digest for record in catalogue.at(changed)}:
        catalogue.remember(SCRUB_OWED, True)  # another clone purged it, say
    if not is_blank(read_config(run.root)):
        catalogue.remember(HAD_SETTINGS, True)
    catalogue.remember("root", os.fsencode(run.root))
    catalogue.remember("scanned", _signature(run, found) if settled else None)
    catalogue.remember("settings", repr(run.saved))
    catalogue.remember("git", catalogue.uses_git() and run.ages.lasting_state)
    if catalogue.uses_git():
        run.ages.remember_copy()


def _record_first_texts(root: str, texts: list[tuple[str, int]]) -> None:
    """Not in the cache, since deleting that must cost no page."""
    if os.path.isdir(f"{root}/.mem"):  # a dry run on any other folder leaves no trace
        known = ledger.FIRST_TEXTS.read(root)
        with suppress(OSError, MemError):  # a read-only vault is no reason to fail
            ledger.FIRST_TEXTS.add(root, [pair for pair in texts if pair[0] not in known])


class _RowBatch(NamedTuple):
    rows: list[Any]
    waiting: list[tuple[int, Note]]  # for git
    unhashed: list[tuple[str, int]]  # `text_and_date` of the pages in which an edit could hide
    trusted: bool  # whether every stamp can be
    more: list[Any]  # what was made `Alongside`


class _RowMaker:
    def __init__(self, run: Run, started: int, alongside: Alongside | None) -> None:
        from ..pages.read import read_pages  # a warm dry run needs no YAML, and the workers share it

        self.root, self.settings, self.ages, self.started = run.root, run.saved, run.ages, started
        self.model = model_for(run.saved)
        self.read_pages, self.journal, self.alongside = read_pages, run.journal, alongside
        self.without_git = run.ages.of(())

    def read(self, files: Sequence[tuple[str, int]]) -> _RowBatch:
        ready, waiting, more, trusted = [], [], [], True
        pages = self.read_pages(self.root, [path for path, _ in files])
        for (_, stamp), page in zip(files, pages, strict=True):
            note, status = page.note, page.status
            if self._is_racy(status) if status else note.problem:
                stamp, trusted = 0, False
            elif self.alongside:
                more.append(self.alongside.make(stamp, page))
            if self.ages.must_wait(note := self.journal.dated(note)):
                waiting.append((stamp, note))
            else:
                ready.append((stamp, note))
        rows = list(map(tuple, self.rows(ready, self.without_git)))  # a plain tuple pickles faster
        unhashed = [text_and_date(note) for _, note in ready + waiting if may_hide_edit(note)]
        return _RowBatch(rows, waiting, unhashed, trusted, more)

    def _is_racy(self, status: os.stat_result) -> bool:
        """A second save within the same tick of the file system's clock would leave the stamp as it is."""
        changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns  # ctime is its birth there
        tick = 25_000_000 if changed % 10_000_000 else 2_000_000_000
        return changed > self.started - tick

    def rows(self, notes: Sequence[tuple[int, Note]], times: Callable[[Note], FileTimes]) -> list[Row]:
        """Each step is taken for all the pages in turn, which is quicker than a page at a time."""
        defaults = self.settings.defaults_for
        pages = [Page(note, note.keys, defaults(note), *last_edit(note, times(note))) for _, note in notes]
        curves = list(map(self.model.curve, pages))
        dues = list(map(self.model.cold_at, curves))
        links = ["\n".join(index_keys(page.note.links)) for page in pages]
        own_names = ["\n".join(names(page.note)) for page in pages]
        records = [pack(page.note, page.edited_at, page.age_source) for page in pages]
        return list(map(_row, [stamp for stamp, _ in notes], pages, curves, dues, links, own_names, records))


def _row(stamp: int, page: Page, curve: Curve, due: float, links: str, own_names: str, record: bytes) -> Row:
    note, keys = page.note, page.keys
    kind = TRASHED if note.in_trash else BOARD if note.path.endswith(BOARDS) else LIVE
    return Row(
        note.path,
        stamp,
        note.digest,
        kind,
        note.problem is not None,
        page.pinned,
        page.tier if kind == LIVE else None,
        page.when_cold,
        page.archived,
        due if kind != TRASHED else keys.trashed_at if is_ours(note) else None,
        page.expiry,
        *_last_uses(page, kind),
        max(filter(None, (page.edited_at, *_past_times(keys))), default=0),
        keys.content_hash is not None and keys.created_at is None,
        _chore(page, kind),
        depends_on_file(note),
        bool(note.queries) and kind != TRASHED,
        links,
        marshal.dumps(curve),
        fold("\n".join(note.tags)),
        own_names,
        "\n".join(note.tasks) or None,
        note.project,
        record,
    )


def _last_uses(page: Page, kind: int) -> tuple[float | None, float | None]:
    """By anyone, and by a person."""
    note, keys = page.note, page.keys
    # These say nothing of when anyone was here: a board, another app's file in the trash, the sweep's report.
    if note.problem or note.is_report or (kind != LIVE and keys.trashed_at is None):
        return None, None
    if page.age_source == GUESS or page.archived:  # nor does a guessed age, or a sweep's move
        return keys.last_accessed_at, None if keys.accessed_by else keys.last_accessed_at
    return page.used_at, page.used_by_person


def _chore(page: Page, kind: int) -> int:
    if kind == TRASHED:
        return MAY_RETURN if may_return_unasked(page) else 0
    if kind == BOARD or not page.tier or page.note.unwritable:
        return 0
    if page.keys.trashed_at is not None:
        return RETURNED
    # A guessed age keeps a page, and is not recorded.
    return UNSTAMPED if needs_stamp(page.note) and page.age_source != GUESS else 0
