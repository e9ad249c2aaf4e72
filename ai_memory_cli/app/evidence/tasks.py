"""A page with something left to do."""

from ...domain.projects import is_session
from ...retention.policy import Hold
from .source import Case, Holds, Source

_TEMPLATE = 5  # pages that share a line. The trash counts too, or trashing some would bring them back


def _find(case: Case) -> Holds:
    # A list in the record of an agent's session is a plan that nobody will come back to tick.
    pages = [page for page in case.pages if page.note.tasks and not is_session(page.note)]
    counts = case.view.task_counts() if pages else {}
    for page in pages:
        # As the trash is purged, a template's line is shared by fewer and fewer pages.
        shared = 2 if page.note.in_trash else _TEMPLATE
        if any(counts.get(task, 0) < shared for task in page.note.tasks):
            yield page, Hold("open-task", "an unchecked task")


SOURCE = Source("open-task", "has a task that is not done", _find, needs_view=True)
