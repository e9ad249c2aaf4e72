"""Links that lead nowhere, or into the trash."""

from collections.abc import Iterator

from ....domain.links import is_attachment
from ....store.attachments import Attachments
from ...survey import Survey
from .finding import Finding


def check(survey: Survey) -> Iterator[Finding]:
    notes = survey.view.doubtful_linkers()
    live = survey.view.destinations({link for note in notes for link in note.links})
    trashed = survey.view.destinations({link for link, paths in live.items() if not paths}, trashed=True)
    lost = [link for link, places in trashed.items() if not (places or link.guess or is_attachment(link))]
    broken = {link for link, files in Attachments(survey.run.root).destinations(lost).items() if not files}
    for note in notes:
        for place in dict.fromkeys(places[0] for link in note.links if (places := trashed.get(link))):
            remedy = "`mem restore PAGE`, or remove the link."
            yield Finding("link-into-trash", note.path, None, f"links to {place}", remedy)
        for target in dict.fromkeys(link.target for link in note.links if link in broken):
            message = f"links to `{target}`, which is no page"
            yield Finding("broken-link", note.path, None, message, "Correct the link, or write the page.")
