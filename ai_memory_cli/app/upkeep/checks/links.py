"""Links that lead nowhere, or into the trash."""

from collections.abc import Iterator

from ....domain.links import is_attachment, shown
from ....domain.page import Page
from ...survey import Survey
from .finding import Finding


def check(survey: Survey, pages: list[Page]) -> Iterator[Finding]:
    live = survey.view.destinations({link for page in pages for link in page.note.links})
    trashed = survey.view.destinations({link for link, paths in live.items() if not paths}, trashed=True)
    for page in pages:
        for link in page.note.links:
            if places := trashed.get(link):
                remedy = "`mem restore PAGE` before it is purged, or remove the link."
                yield Finding("link-into-trash", page.path, None, f"links to {places[0]}", remedy)
            elif link in trashed and not is_attachment(link):
                message = f"links to `{shown(link)}`, which is no page"
                yield Finding("broken-link", page.path, None, message, "Correct the link, or write the page.")
