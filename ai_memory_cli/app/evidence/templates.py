"""A template is used all the time, and yet is seldom opened, edited or linked to."""

from ...domain.paths import nfc, without_suffix
from ...retention.policy import Hold
from ...store.daily_notes import in_force, template_folders
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    daily = nfc(without_suffix(in_force(case.run.root, case.run.settings.daily).template or ""))
    folders = tuple(map(nfc, template_folders(case.run.root)))
    for page in case.pages if daily or folders else ():
        if without_suffix(path := nfc(page.note.home)) == daily:
            yield page, Hold("template", "the daily note's settings")
        elif path.startswith(folders):
            yield page, Hold("template", "Obsidian's settings")


SOURCE = Source("template", "a template for new notes", _find, needs_view=True)
