"""The reasons to keep a page that would otherwise go. `SOURCES`, at the end, lists them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from ..core.editors.settings import EditorSettings, as_page, is_logseq_page
from ..core.run.reads import identity
from ..core.run.returns import revived_abroad
from ..core.run.run import Run
from ..core.run.view import View
from ..core.scores.model import lifetime
from ..core.values.links import make_links
from ..core.values.page import Note, Page, is_session
from ..core.values.paths import TRASH, nfc
from ..core.values.settings import Settings
from ..core.values.times import DAY, day_of, iso_day
from .policy import Hold, Verdict

Holds = Iterable[tuple[Page, Hold]]

_FLAGS = ("favorite", "favourite", "starred")
_AFTER_DUE = 31 * DAY - 1  # from the start of a date's day to the end of the 30th after
_STALE_TASK = 180 * DAY  # few tasks are ticked after this long, and the archive loses none
_TEMPLATE = 5  # pages that share a line. The trash counts too, or trashing some would bring them back
_CONFLICT_COPY = r"""(?ix)
    \.sync-conflict-\d{8}             # Syncthing
    | \([^()/]{0,99}\bconflict(ed|ing)?\ (copy|version)\b  # Dropbox, Nextcloud, Obsidian Sync
    | \((sf|case\ )?conflict(ed)?(\ \d|\ \S{1,99}@|\))  # Seafile, pCloud, Tresorit
    | \([^()/]{0,99}[ck]onfli[^()/]{0,99}\d{4}-\d\d-\d\d  # the same, in other languages
    | \(\#\ edit\ conflict\ \d{4}         # Proton Drive
    | _conflict-\d{8} | \d{4}_(case)?conflict\b  # ownCloud, Synology Drive
    | \.conflict\d*\.                     # Resilio, rclone, Remotely Save
"""


class Case(NamedTuple):
    """What a source of holds is asked."""

    run: Run
    view: View
    pages: Sequence[Page]  # those in question, live or trashed
    # Given other files' paths, it returns the verdicts of those that stay on their own merits.
    staying: Callable[[set[str]], dict[str, Verdict]] = lambda paths: {}
    gone: frozenset[str] = frozenset()  # trashed pages that are known not to come back


class Source(NamedTuple):
    reason: str  # a setting `sweep.keep_<reason>`, if there is one, turns it off
    because: str  # in words, for a report
    find: Callable[[Case], Holds]
    needs_view: bool = False  # it looks at other files, so a write to one page does without it, to be quick
    last_resort: bool = False  # it rests on another page's staying, and the page that it keeps keeps no other


def in_force(settings: Settings) -> list[Source]:
    return [s for s in SOURCES if getattr(settings.sweep, f"keep_{s.reason.replace('-', '_')}", True)]


def own_holds(case: Case) -> Holds:
    """Every hold that rests on no other page's staying. The backtest asks this of pages' old versions."""
    return (pair for s in in_force(case.run.settings) if not s.last_resort for pair in s.find(case))


def held_paths(case: Case) -> list[str]:
    """Prefixes of the paths that a hold may keep by path alone. A sweep loads those from the trash."""
    if case.view.around:
        return [""]
    editors, daily = _template_settings(case)
    paths = [*dict(_marked(case)), *editors.templates, *filter(None, [daily])]
    if asking := case.view.with_queries():
        from .queries import in_scope  # most vaults have no query, and its patterns are slow to compile

        paths += in_scope(asking, (place.removeprefix(TRASH) for place in case.view.trash_places()))
    return paths


def _bookmarks(case: Case) -> Holds:
    """A page that its owner has bookmarked, starred or left open."""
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
            reached = {path for found in view.reached(links).values() for path in found}
            paths += [page.note.home for page in view.at(reached)]
        if paths:
            file = os.path.relpath(source.file, case.run.root).replace(os.sep, "/")
            yield from ((path, file) for path in paths)


def is_conflict_copy(path: str) -> bool:
    return "onfli" in path.lower() and bool(re.search(_CONFLICT_COPY, path))


def _conflicts(case: Case) -> Holds:
    """A sync tool's conflict copy holds text that nobody has merged yet."""
    hold = Hold("sync-conflict", "its name", firm=True)
    return ((page, hold) for page in case.pages if is_conflict_copy(page.note.path))


def _dates(case: Case) -> Holds:
    for page in case.pages:
        # A day that had come by the last edit is a record, as a daily note's is, and no plan.
        if (due := page.note.due) is not None and due > min(page.edited_at, page.used_at, case.run.now):
            yield page, Hold("upcoming", f"its date, {iso_day(due)}", due + _AFTER_DUE)
        if page.keys.expires_at is not None:
            yield page, Hold("upcoming", "`expires_at`", page.keys.expires_at)


def _edits(case: Case) -> Holds:
    """A page that was edited in the last day stays, however low its salience."""
    since = case.run.now - DAY
    for page in case.pages:
        if page.edited_at > since and not page.note.in_trash:
            model = case.run.model
            if model.cold_at(model.curve(page)) < page.edited_at + DAY:  # else it would be noise in `explain`
                yield page, Hold("edited", page.age_source, page.edited_at + DAY)


def _headers(case: Case) -> Holds:
    """A page whose header is another program's can take no trash keys. The archive needs none."""
    for page in case.pages:
        if (why := page.note.unwritable) and (page.when_cold == "trash" or page.expiry is not None):
            yield page, Hold("unwritable", why, firm=True)


def _links(case: Case) -> Holds:
    """A page that a kept page links to. Most links survive a move to the archive: see `archive.blocked`."""
    pages = [page for page in case.pages if page.when_cold == "trash" or page.note.in_trash]
    linkers = case.view.linkers([page.note for page in pages], but=case.gone)
    staying = case.staying(set().union(*set(linkers.values())))

    def until(path: str) -> float:
        verdict = staying[path]  # one that goes to the archive keeps its links there
        return verdict.goes_at if verdict.page.when_cold == "trash" else verdict.page.expiry or inf

    @cache
    def longest_first(sources: frozenset[str]) -> list[str]:
        keeping = (path for path in sources if path in staying and staying[path].page.defaults.keeps_links)
        return sorted(keeping, key=lambda path: (-until(path), path))

    for page in pages:
        for path in longest_first(sources) if (sources := linkers[page.note.path]) else ():
            home = staying[path].page.note.home
            if path != page.path and home != page.keys.superseded_by:
                yield page, Hold("linked", home, None if until(path) == inf else until(path))
                break


def _links_from_around(case: Case) -> Holds:
    """A page that is linked from the Obsidian vault around this one, whose pages never go."""
    if around := case.view.around:
        ours = os.path.relpath(case.run.root, around.run.root).replace(os.sep, "/") + "/"
        notes = [page.note._replace(path=ours + page.note.home) for page in case.pages]
        linkers = around.linkers_of_outsiders(notes)
        for page, note in zip(case.pages, notes, strict=True):
            if outside := [path for path in linkers.get(note.path, ()) if not path.startswith(ours)]:
                yield page, Hold("linked", "../" * ours.count("/") + min(outside))


def _queries(case: Case) -> Holds:
    """A page that a kept page's query reads, and would no longer find if it moved."""
    if asking := case.view.with_queries():
        from .queries import feeding  # most vaults have no query, and its patterns are slow to compile

        staying = case.staying({note.path for note in asking}).values()
        notes = [verdict.page.note for verdict in staying if not (verdict.goes or verdict.page.archived)]
        yield from ((page, Hold("queried", path)) for page, path in feeding(notes, case.pages))


def _opened(case: Case) -> Holds:
    """A page that was opened on purpose lasts as long as a new one would."""
    for page in case.pages:
        if (at := page.keys.opened_at) is not None and not page.outdated:
            yield page, Hold("opened", "`opened_at`", at + lifetime(case.run.model, page.defaults, page.tier))


def _renewals(case: Case) -> Holds:
    """A renewed page gets a day, however low its salience."""
    for page in case.pages:
        at = page.keys.restored_at
        if at is not None and 0 <= case.run.now - at < DAY and not page.note.in_trash:
            # An expiry that came after the renewal is meant.
            yield page, Hold("renewed", "`restored_at`", at + DAY, firm=page.is_expired(at))


def _revivals(case: Case) -> Holds:
    """Another clone may see an open tab, say. Without this, the two would undo each other every night."""
    for page in case.pages:
        if (at := revived_abroad(case.run, page)) is not None:
            until = at + lifetime(case.run.model, page.defaults, page.tier)
            yield page, Hold("revived", "`revived_at`", until)


def _tasks(case: Case) -> Holds:
    # A list in the record of an agent's session is a plan that nobody will come back to tick.
    pages = [page for page in case.pages if page.note.tasks and not is_session(page.note)]
    counts = case.view.task_counts() if pages else Counter()
    newest = _newest_copies(case) if any(count >= _TEMPLATE for count in counts.values()) else {}
    for page in pages:
        # As the trash is purged, a template's line is shared by fewer and fewer pages.
        shared = 2 if page.note.in_trash else _TEMPLATE
        itself = identity(page.note)
        own = (task for task in page.note.tasks if counts[task] < shared or newest.get(task) == itself)
        if task := next(own, None):
            until = page.age_start + _STALE_TASK if page.when_cold == "archive" else None
            yield page, Hold("open-task", task, until)


def _newest_copies(case: Case) -> dict[str, str]:
    """The identity of each task's newest page, if that is live. A task may be rolled on from day to day."""
    pages = case.view.with_tasks()
    pages.sort(key=lambda page: (day_of(page.note.home) or page.edited_at, page.path))
    in_templates = {task for page, _ in _templates(case._replace(pages=pages)) for task in page.note.tasks}
    newest = {task: page for page in pages for task in page.note.tasks if task not in in_templates}
    return {task: identity(page.note) for task, page in newest.items() if not page.note.in_trash}


def _template_settings(case: Case) -> tuple[EditorSettings, str]:
    """The editors' settings, and the path of the daily note's template."""
    editors = case.view.editor_settings
    return editors, nfc(as_page(editors.journal(case.run.settings.daily).template))


def _templates(case: Case) -> Holds:
    """A template is used all the time, and yet is seldom opened, edited or linked to."""
    editors, daily = _template_settings(case)
    for page in case.pages:
        if nfc(path := page.note.home) == daily:
            yield page, Hold("template", "the daily note's settings")
        elif source := editors.templates and editors.template_source(path):
            yield page, Hold("template", source)
        elif "template" in page.note.fields and is_logseq_page(case.run.root, path):
            yield page, Hold("template", "`template::`")


# Of a page's holds, the first gives its reason.
SOURCES = (
    Source("sync-conflict", "a sync tool's conflict copy", _conflicts),
    Source("unwritable", "mem cannot write to its header", _headers),
    Source("renewed", "renewed within the last day", _renewals),
    Source("edited", "edited within the last day", _edits),
    Source("bookmarked", "a bookmark, a favourite or an open tab", _bookmarks, needs_view=True),
    Source("template", "a template for new notes", _templates, needs_view=True),
    Source("opened", "opened on purpose not long ago", _opened),
    Source("open-task", "has a task that is not done", _tasks, needs_view=True),
    Source("upcoming", "has a date or an expiry still to come", _dates),
    Source("linked", "a kept page links to it", _links, needs_view=True, last_resort=True),
    Source("linked", "a kept page links to it", _links_from_around, needs_view=True, last_resort=True),
    Source("queried", "a kept page's query reads it", _queries, needs_view=True, last_resort=True),
    Source("revived", "another clone brought it back", _revivals, last_resort=True),
)
