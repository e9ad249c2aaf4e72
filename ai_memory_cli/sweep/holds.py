"""The reasons to keep a page that would otherwise go. `SOURCES`, at the end, lists them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from ..core.editors.daily_notes import in_force, template_folders
from ..core.run.run import Run
from ..core.run.view import View
from ..core.scores.model import lifetime
from ..core.values.addresses import make_links
from ..core.values.days import day_of
from ..core.values.page import Note, Page
from ..core.values.paths import nfc, without_suffix
from ..core.values.projects import is_session
from ..core.values.settings import Settings
from ..core.values.times import DAY, iso_day
from .policy import Hold

# What a source of evidence is, and what it is asked.


Holds = Iterable[tuple[Page, Hold]]


class Case(NamedTuple):
    run: Run
    view: View
    pages: Sequence[Page]  # those in question, live or trashed
    # Of some other files, those that stay on their own merits, each with the time until which it does.
    staying: Callable[[set[str]], dict[str, tuple[Page, float]]]
    gone: frozenset[str] = frozenset()  # trashed pages that are known not to be among those


class Source(NamedTuple):
    reason: str  # a setting `sweep.keep_<reason>`, if there is one, turns it off
    because: str  # in words, for a report
    find: Callable[[Case], Holds]
    needs_view: bool = False  # then a write to one page does without it, to be quick in any vault
    last_resort: bool = False  # then a page that only it keeps keeps no other, and no warm one is asked about


# A page that its owner has bookmarked, starred or left open.


_FLAGS = ("favorite", "favourite", "starred")


def _bookmarks(case: Case) -> Holds:
    marked = {nfc(path): Hold("bookmarked", file) for path, file in _marked(case)}
    folders = tuple(path for path in marked if path.endswith("/"))
    for page in case.pages:
        note = page.note
        if marked and (hold := marked.get(nfc(note.home))):
            yield page, hold
        elif folders and nfc(note.home).startswith(folders):
            folder = max((folder for folder in folders if nfc(note.home).startswith(folder)), key=len)
            if not _is_meant_to_fade(note, folder, case.run.settings):
                yield page, marked[folder]
        for key in note.flags:
            if key in _FLAGS:
                yield page, Hold("bookmarked", f"`{key}`")


def _is_meant_to_fade(note: Note, folder: str, settings: Settings) -> bool:
    """People also bookmark their inbox or their daily notes, only as a way to get there."""
    names = set(nfc(note.home).split("/")[folder.count("/") - 1 :])
    return day_of(note.home) is not None or any(
        rule.tier in settings.sweep.tiers
        and not names.isdisjoint(nfc(rule.match or "").split("/"))
        and rule.matches(note)
        for rule in settings.rules
    )


def _marked(case: Case) -> Iterator[tuple[str, str]]:
    """Each page's or folder's path, and the editor's file that has it."""
    view = case.view
    for source, record in view.editors.records:
        paths = [*record.bookmarks, *record.folders]
        if links := {link for name in record.favourites for link in make_links("", name)}:
            for trashed in (False, True):
                reached = {
                    path for found in view.destinations(links, trashed=trashed).values() for path in found
                }
                paths += [page.note.home for page in view.at(reached)]
        if paths:
            file = os.path.relpath(source.file, case.run.root).replace(os.sep, "/")
            yield from ((path, file) for path in paths)


BOOKMARKS = Source("bookmarked", "a bookmark, a favourite or an open tab", _bookmarks, needs_view=True)


# A sync tool's conflict copy holds text that nobody has merged yet.


_CONFLICT_COPY = re.compile(
    r"""\.sync-conflict-\d{8}             # Syncthing
    | \([^()/]{0,99}\bconflict(ed|ing)?\ (copy|version)\b  # Dropbox, Nextcloud, Obsidian Sync
    | \((sf|case\ )?conflict(ed)?(\ \d|\ \S{1,99}@|\))  # Seafile, pCloud, Tresorit
    | \([^()/]{0,99}[ck]onfli[^()/]{0,99}\d{4}-\d\d-\d\d  # the same, in other languages
    | \(\#\ edit\ conflict\ \d{4}         # Proton Drive
    | _conflict-\d{8} | \d{4}_(case)?conflict\b  # ownCloud, Synology Drive
    | \.conflict\d*\.                     # Resilio, rclone, Remotely Save
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_conflict_copy(path: str) -> bool:
    return "onfli" in path.lower() and bool(_CONFLICT_COPY.search(path))


def _conflicts(case: Case) -> Holds:
    hold = Hold("sync-conflict", "its name", firm=True)
    return ((page, hold) for page in case.pages if is_conflict_copy(page.note.path))


CONFLICTS = Source("sync-conflict", "a sync tool's conflict copy", _conflicts)


_AFTERWARDS = 31 * DAY - 1  # from the start of its day to the end of the 30th after


def _dates(case: Case) -> Holds:
    for page in case.pages:
        # A day that had come by the last edit is a record, as a daily note's is, and no plan.
        if (due := page.note.due) is not None and due > min(page.edited_at, page.used_at, case.run.now):
            yield page, Hold("upcoming", f"its date, {iso_day(due)}", due + _AFTERWARDS)
        if page.keys.expires_at is not None:
            yield page, Hold("upcoming", "`expires_at`", page.keys.expires_at)


DATES = Source("upcoming", "has a date or an expiry still to come", _dates)


# A page that was edited in the last day stays, however low its salience.


def _edits(case: Case) -> Holds:
    since = case.run.now - DAY
    for page in case.pages:
        if page.edited_at > since and not page.note.in_trash:
            model = case.run.model
            if model.cold_at(model.curve(page)) < page.edited_at + DAY:  # else it would be noise in `explain`
                yield page, Hold("edited", page.age_source, page.edited_at + DAY)


EDITS = Source("edited", "edited within the last day", _edits)


# A page whose header is another program's can take no trash keys, so it stays.


def _headers(case: Case) -> Holds:
    return (
        (page, Hold("unwritable", why, firm=True)) for page in case.pages if (why := page.note.unwritable)
    )


HEADERS = Source("unwritable", "mem cannot write to its header", _headers)


# A page that a kept page links to. It keeps no other in turn, or a chain of daily notes would all stay.


def _links(case: Case) -> Holds:
    linkers = case.view.linkers([page.note for page in case.pages], but=case.gone)
    staying = case.staying(set().union(*set(linkers.values())))

    @cache
    def longest_first(sources: frozenset[str]) -> list[str]:
        keeping = (path for path in sources if path in staying and staying[path][0].defaults.keeps_links)
        return sorted(keeping, key=lambda path: (-staying[path][1], path))

    for page in case.pages:
        for path in longest_first(sources) if (sources := linkers[page.note.path]) else ():
            source, until = staying[path]
            if path != page.path and source.note.home != page.keys.superseded_by:
                yield page, Hold("linked", source.note.home, None if until == inf else until)
                break


LINKS = Source("linked", "a kept page links to it", _links, needs_view=True, last_resort=True)


# A page that was opened on purpose lasts as long as a new one would.


def _opened(case: Case) -> Holds:
    for page in case.pages:
        if (at := page.keys.opened_at) is not None and not page.outdated:
            yield page, Hold("opened", "`opened_at`", at + lifetime(case.run.model, page.defaults, page.tier))


OPENED = Source("opened", "opened on purpose not long ago", _opened)


# A renewed page gets a day, however low its salience.


def _renewals(case: Case) -> Holds:
    for page in case.pages:
        at = page.keys.restored_at
        if at is not None and 0 <= case.run.now - at < DAY and not page.note.in_trash:
            # An expiry that came after the renewal is meant.
            yield page, Hold("renewed", "`restored_at`", at + DAY, firm=page.is_expired(at))


RENEWALS = Source("renewed", "renewed within the last day", _renewals)


# A page that another clone brought back, for a reason that may be out of sight here: an open tab, say.
#
# Without this, one clone would trash it every night and the other bring it back.


def _revivals(case: Case) -> Holds:
    run = case.run
    for page in case.pages:
        at = page.keys.revived_at
        if at is not None and not page.note.in_trash and run.revived.get(page.path) != at:
            yield page, Hold("revived", "`revived_at`", at + lifetime(run.model, page.defaults, page.tier))


REVIVALS = Source("revived", "another clone brought it back", _revivals, last_resort=True)


_TEMPLATE = 5  # pages that share a line. The trash counts too, or trashing some would bring them back


def _tasks(case: Case) -> Holds:
    # A list in the record of an agent's session is a plan that nobody will come back to tick.
    pages = [page for page in case.pages if page.note.tasks and not is_session(page.note)]
    counts = case.view.task_counts() if pages else {}
    for page in pages:
        # As the trash is purged, a template's line is shared by fewer and fewer pages.
        shared = 2 if page.note.in_trash else _TEMPLATE
        if any(counts.get(task, 0) < shared for task in page.note.tasks):
            yield page, Hold("open-task", "an unchecked task")


TASKS = Source("open-task", "has a task that is not done", _tasks, needs_view=True)


# A template is used all the time, and yet is seldom opened, edited or linked to.


def _templates(case: Case) -> Holds:
    daily = nfc(without_suffix(in_force(case.run.root, case.run.settings.daily).template or ""))
    folders = tuple(map(nfc, template_folders(case.run.root)))
    for page in case.pages if daily or folders else ():
        if without_suffix(path := nfc(page.note.home)) == daily:
            yield page, Hold("template", "the daily note's settings")
        elif path.startswith(folders):
            yield page, Hold("template", "Obsidian's settings")


TEMPLATES = Source("template", "a template for new notes", _templates, needs_view=True)


# Of a page's holds, the first gives its reason.
SOURCES = (CONFLICTS, HEADERS, RENEWALS, EDITS, BOOKMARKS, TEMPLATES, OPENED, TASKS, DATES, LINKS, REVIVALS)
