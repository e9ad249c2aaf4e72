"""Writing a page for an agent, which cannot glance at the vault first."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ...domain.selection import EVERY_PAGE
from ..core.arguments import Duration, Many
from ..core.base import Base
from ..core.run import begin
from ..core.view import View, query
from ..pages.new import Written, new

_SAME_WORDS = 0.6  # the share of word pairs
_SAME_MEANING = 0.8  # cosine. Two tellings of one lesson in other words come to about 0.65
_SHORTLIST, _QUERY_CHARS, _QUERY_WORDS = 10, 600, 24


class Similar(NamedTuple):
    path: str
    title: str
    similarity: float  # up to 1


@dataclass(frozen=True, kw_only=True)
class Remembered(Written):
    similar: tuple[Similar, ...]


def remember(
    vault: Base,
    title: str,
    body: str = "",
    *,
    tier: str | None = None,
    tags: Many = (),
    pin: bool = False,
    ttl: Duration | None = None,
    session: str | None = None,
    path: str | None = None,
) -> Remembered:
    """As `new`, and name the pages that already say nearly the same. Naming them is no read."""
    with begin(vault) as run:
        similar = _similar(View(run), title, body)
    page = new(vault, title, body, tier=tier, tags=tags, pin=pin, ttl=ttl, session=session, path=path)
    return Remembered(**vars(page), similar=similar)


@query
def _similar(view: View, title: str, body: str) -> tuple[Similar, ...]:
    from ...domain.resemblance import resemblance, sketch
    from ..search.finder import Finder

    asked = f"{title} {body}".replace('"', " ")  # quotes would ask for a phrase
    if is_long := len(asked) > _QUERY_CHARS:  # its opening may be a template's; long words tell more
        words = dict.fromkeys(re.findall(r"\w{1,30}", asked[:100_000]))
        asked = " ".join(sorted(words, key=len, reverse=True)[:_QUERY_WORDS])
    if not re.search(r"[^\W_]", asked):
        return ()
    own, found = sketch(body.strip() or title), []
    for page, _, match in (
        Finder(view.run, asked, EVERY_PAGE, "keyword" if is_long else None).find(view, _SHORTLIST).hits
    ):
        words_alike = resemblance(own, sketch(view.run.read(page.path).body.strip() or page.note.title))
        meaning = min(1.0, max(match.cosines, default=0))
        if words_alike >= _SAME_WORDS or meaning >= _SAME_MEANING:
            found.append(Similar(page.path, page.note.title, max(words_alike, meaning)))
    return tuple(sorted(found, key=lambda page: -page.similarity))
