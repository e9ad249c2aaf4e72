"""Pages on which mem's keys stand above another program's header, where mem 0.1.0 put them."""

from collections.abc import Iterator

from ....domain.page import Page
from ...survey import Survey
from .finding import Finding


def check(survey: Survey, pages: list[Page]) -> Iterator[Finding]:
    from ....store.foreign import find_foreign  # only this check needs YAML
    from ....store.pages import read_pages

    # A page that mem made has a `created_at`, and its header came first.
    notes = (page.note for page in [*pages, *survey.view.trashed()])
    stamped = [note.path for note in notes if note.keys.content_hash and note.keys.created_at is None]
    for file in read_pages(survey.run.root, stamped):
        document = file.document
        if document and not document.their_block().strip() and (hidden := find_foreign(document.body)):
            message = f"mem's keys stand above {hidden.kind}, which other programs then do not see"
            remedy = "Delete the first `---` block, after `mem restore PAGE` if the page is in the trash."
            yield Finding("stacked-header", file.note.path, 1, message, remedy, needs_action=True)
