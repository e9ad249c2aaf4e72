"""The note that `sweep.report` names: what goes soon, what went, old tasks, and whether sweeps have stopped.

It gives days and no durations, so that it changes only when something has happened.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from ..core.config import load_settings
from ..core.disk import files
from ..core.git.privacy import Guards, satisfies
from ..core.local import log
from ..core.run.base import Base
from ..core.run.run import Writer
from ..core.values.errors import PageError, SettingsError
from ..core.values.page import Page, is_report, is_visible, report_mark
from ..core.values.paths import CONFIG, stem
from ..core.values.times import DAY, iso_day
from ..notes.list import going_within
from ..sweep.archive import Archive
from ..sweep.places import mode_of
from ..sweep.plan import SweepReport
from ..sweep.survey import Survey

MAX_LISTED = 100  # pages under one heading
_OPENING = """\
Each sweep by mem rewrites this note. Open a page from here to keep it for longer.
If the days under "Going soon" have passed, sweeps are not running."""

Section = list[tuple[Page, str]]  # each page with its line


def update(run: Writer, report: SweepReport) -> list[str]:
    """Gives the note's path if it had to be written. Needs the lock."""
    if not (path := run.settings.sweep.report):
        return []
    old = run.read(path) if os.path.lexists(f"{run.root}/{path}") else None
    if old and (old.note.problem or old.data.strip()) and not old.note.is_report:
        raise PageError(
            path, "has text of your own, so the report was not written; move it, or change `sweep.report`"
        )
    text = "\n".join(_lines(run, report, path))
    body = f"{text}\n{report_mark(text)}\n"
    if old is None:
        files.create(run.root, path, body.encode())
    elif old.body.replace("\r\n", "\n") != body:  # its front matter is the user's, and stays
        files.replace(run.root, path, old.data, old.data.removesuffix(old.body.encode()) + body.encode())
    else:
        return []
    return [path]


def _lines(run: Writer, report: SweepReport, path: str) -> Iterator[str]:
    sections = _sections(run, posixpath.dirname(path))
    public = _as_open_as(run.root, path, [page for section in sections.values() for page, _ in section])
    yield from (f"# {_plain(stem(path))}", "", _OPENING, "")
    if report.notice:
        yield from (f"**{_plain(report.notice.replace('`', ''))}**", "")
    for heading, section in sections.items():
        named = [line for page, line in section if page.path in public][:MAX_LISTED]
        yield from (f"## {heading}", "", *(f"- {line}" for line in named))
        if rest := len(section) - len(named):
            yield f"- {rest:,} more, not named here"
        yield "" if section else "Nothing.\n"


def _sections(run: Writer, folder: str) -> dict[str, Section]:
    survey = Survey(run)
    view = survey.view
    since = run.now - 30 * DAY

    def link(page: Page) -> str:
        address = posixpath.relpath(f"/{page.path}", f"/{folder}")
        return f"[{_plain(stem(page.path))}]({quote(address)})"

    going: Section = []
    for verdict in sorted(going_within(survey, "14d"), key=lambda v: (v.goes_at, v.page.path)):
        page, when = verdict.page, "next sweep" if verdict.goes_at <= run.now else iso_day(verdict.goes_at)
        place = "trash" if page.is_expired(verdict.goes_at + 1) else page.when_cold
        going.append((page, f"{when}, to the {place}: {link(page)}"))
    for fate in sorted(survey.due_by(run.now + 14 * DAY), key=lambda fate: (fate.purge_at, fate.page.path)):
        when = f"{iso_day(at)}," if (at := fate.purge_at or 0) > run.now else "postponed, then"
        going.append((fate.page, f"{when} purged: {_plain(fate.page.note.home)}"))

    events = (*log.load(run.root), *run.events)
    moved = {e.path: e.at for e in events if e.action == "archived" and e.at >= since}
    archive = Archive(run).folder
    archived = view.at([f"{archive}/{path}" for path in moved])
    went = [(p, f"{iso_day(moved[p.live_path])}, archived: {link(p)}") for p in archived]
    for page in view.trashed():  # a click on a link to one would make an empty note in its place
        if (at := page.keys.trashed_at or 0) >= since:
            went.append((page, f"{iso_day(at)}, trashed: {_plain(page.note.home)}"))

    cold = survey.verdicts(view.due(survey.terms.swept, run.now))
    held = sorted((v for v in cold if v.reason == "open-task"), key=lambda v: (v.page.edited_at, v.page.path))
    return {
        "Going soon": going,
        "Went in the last 30 days": sorted(went, key=lambda pair: pair[1], reverse=True),
        "Old open tasks": [(v.page, f"{link(v.page)}: {_plain(v.holds[0].source)}") for v in held],
    }


def _as_open_as(root: str, report: str, pages: list[Page]) -> set[str]:
    """The paths of the pages that whoever can read the report, by git or as an agent too, can read."""
    guards = Guards(root, [report, *(path for page in pages for path in (page.path, page.live_path))])
    readers = (mode_of(root, report if os.path.exists(f"{root}/{report}") else CONFIG) or 0) & 0o044
    found = set()
    for page in pages:
        guard = guards.of(page.live_path) or guards.of(page.path)
        with suppress(OSError):
            is_open = not readers & ~(mode_of(root, page.path) or 0) and is_visible(page.note.project, ())
            if is_open and (guard is None or satisfies(guards.of(report), guard)):
                found.add(page.path)
    return found


def _plain(text: str) -> str:
    """Text that makes no link, tag, field or markup."""
    return re.sub(r"[][\\`*<>#$%|~=&]|(?<=:):|(?<!\w)_", r"\\\g<0>", " ".join(text.split()))


def leave(vault: Base, dry_run: bool) -> Iterator[tuple[str, str]]:
    """For `eject`."""
    with suppress(SettingsError, FileNotFoundError):
        if path := load_settings(vault.root).sweep.report:
            with open(f"{vault.root}/{path}", encoding="utf-8", errors="replace") as file:
                text = file.read()
            if is_report(text):
                if not dry_run:
                    os.unlink(file.name)
                yield "removed", path
