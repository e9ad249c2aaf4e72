"""Pages on which mem's keys stand above another program's header, where mem 0.1.0 put them."""

from collections.abc import Iterator

from ....store.foreign import find_foreign
from ....store.pages import read_pages
from ...survey import Survey
from .finding import Finding


def check(survey: Survey) -> Iterator[Finding]:
    for file in read_pages(survey.run.root, sorted(survey.view.adopted())):
        document = file.document
        if document and not document.their_block().strip() and (hidden := find_foreign(document.body)):
            message = f"mem's keys stand above {hidden.kind}, which other programs then do not see"
            remedy = "Delete the first `---` block, after `mem restore PAGE` if the page is in the trash."
            yield Finding("stacked-header", file.note.path, 1, message, remedy, needs_action=True)
