"""The pages at risk as the triage list shows them: filtered, and under their folders."""

from math import inf
from typing import Any, NamedTuple

from ...core.run.base import Base
from ...core.run.run import begin
from ...core.values.page import Note
from ...core.values.paths import fold
from ...core.values.times import DAY
from ...notes.info import describe
from ...notes.list import going_within
from ...review.choose import state
from ...sweep.policy import Verdict
from ...sweep.survey import Survey
from .words import folder_of, with_parents

MAX_ROWS = 600


class Asked(NamedTuple):
    within: int  # days
    q: str
    folder: str  # with those under it
    tag: str

    def accepts(self, note: Note) -> bool:
        return (
            note.path.startswith(self.folder)
            and (not self.tag or note.has_tag(self.tag))
            and (not self.q or fold(self.q) in fold(f"{note.title} {note.path}"))
        )


def arrange(vault: Base, asked: Asked) -> dict[str, Any]:
    """The values for triage.html. A page that was kept or restored within the last day is only counted."""
    with begin(vault) as run:
        going = going_within(Survey(run), f"{asked.within}d")
    wanted = [verdict for verdict in going if asked.accepts(verdict.page.note)]
    listed = [v for v in wanted if v.goes or (v.page.keys.restored_at or -inf) < run.now - DAY]
    by_folder: dict[str, list[Verdict]] = {}
    for verdict in listed:
        by_folder.setdefault(folder_of(verdict.page.path), []).append(verdict)
    rows = MAX_ROWS if len(listed) <= MAX_ROWS else max(1, MAX_ROWS // len(by_folder))
    folders = {folder_of(verdict.page.path) for verdict in going}
    tags = {tag for verdict in going for tag in verdict.page.note.tags}
    spelled = {fold(parent): parent[:-1] for tag in sorted(tags) for parent in with_parents(f"{tag}/")}
    return {
        "folders": [_folder(name, own, rows, run.now) for name, own in sorted(by_folder.items())],
        "total": len(listed),
        "due": sum(verdict.goes for verdict in listed),
        "kept": len(wanted) - len(listed),
        "folder_names": sorted({above for name in (*folders, asked.folder) for above in with_parents(name)}),
        "tags": sorted(filter(None, (spelled | {fold(f"{asked.tag}/"): asked.tag}).values()), key=fold),
    }


def _folder(name: str, verdicts: list[Verdict], rows: int, now: float) -> dict[str, Any]:
    """Each page has its state, which a choice must give back. `more` has those of the pages with no row."""
    states = {verdict.page.path: state(verdict) for verdict in verdicts}
    shown = [(describe(verdict, now), states.pop(verdict.page.path)) for verdict in verdicts[:rows]]
    return {"name": name, "rows": shown, "more": states}
