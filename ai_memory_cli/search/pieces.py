"""Whole pages as the pieces of a pack: which come first, and with their secrets taken out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ..core.run.run import Run
from ..core.values.page import Page
from ..core.values.projects import is_session
from ..notes.secrets import withhold
from ..notes.transcript import left_off
from ..sweep.survey import Survey
from .finder import is_hidden
from .packing import Piece, fit, size

LATEST_WORKING = 3  # older ones are mostly handoffs that nobody closed
PASSAGE = 250  # tokens: about the longest that search gives
_MARGIN = 20_000  # characters kept beyond a cut until secrets are out, so that the cut halves none


def newest_first(pages: Iterable[Page]) -> list[Page]:
    return sorted(pages, key=lambda page: (-page.edited_at, -page.note.mtime, page.path))


def without_query(
    run: Run,
    working: Sequence[Page],
    others: Iterable[Page],
    budget: int,
    limit: int | None = None,
    *,
    dated: bool = False,
) -> list[Piece]:
    """What a pack holds when nothing is asked: these working pages, then the pinned, then the strongest."""
    current = (p for p in others if not (p.outdated or p.archived or p.note.problem or p.note.is_report))
    verdicts = Survey(run).scored(page for page in current if page.tier != "working")
    verdicts.sort(key=lambda verdict: (-verdict.score.value, verdict.page.path))
    pinned = [v.page for v in verdicts if v.reason == "pinned"]
    strong = [v.page for v in verdicts if v.reason != "pinned" and not is_hidden(v)]
    first = chain(whole(run, working, "working", budget, dated), whole(run, pinned, "pinned", budget, dated))
    pieces = fit(islice(first, limit), budget)
    rest = islice(whole(run, strong, "strong", budget, dated), None if limit is None else limit - len(pieces))
    return pieces + fit(rest, budget - size(pieces), max(PASSAGE, budget // 10))


def whole(run: Run, pages: Sequence[Page], reason: str, budget: int, dated: bool = False) -> Iterator[Piece]:
    """A page is opened only once the pack has room for it."""
    most = 5 * budget  # characters: more than can ever fit
    for page in pages:
        if document := run.read(page.path).document:
            body = document.body.lstrip("\r\n")
            line = document.body_line + document.body.count("\n", 0, len(document.body) - len(body))
            if is_session(page.note):
                body = left_off(body, 2 * PASSAGE) or body
            piece = redacted(Piece(page, line, body.rstrip()[: most + _MARGIN], reason, dated=dated))
            yield piece._replace(text=piece.text[:most])


def redacted(piece: Piece) -> Piece:
    note = piece.page.note
    text, title = withhold(piece.text), withhold(note.title)
    return piece._replace(
        page=piece.page._replace(note=note._replace(title=title.text)),
        text=text.text,
        focus=min(len(withhold(piece.text[: piece.focus]).text), len(text.text)),
        redacted=(*piece.redacted, *text.kinds, *title.kinds),
    )
