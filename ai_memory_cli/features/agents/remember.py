"""Writing a page for an agent, which cannot glance at the vault first."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ...core.run.arguments import Duration, Many, as_tuple
from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.view import View, query
from ...core.values.selection import Selection
from ...notes.new import Written, new
from ...notes.secrets import withhold
from ...search.finder import Finder
from ...search.resemblance import resemblance, sketch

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
    redacted: tuple[str, ...]  # the kinds of secret that were taken out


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
    project: str | None = None,
    supersedes: Many = (),
    sources: Many = (),
) -> Remembered:
    """As `new`, without secrets, and name the pages that already say nearly the same. That is no read."""
    kinds: dict[str, None] = {}

    def clean(text: str) -> str:
        redacted = withhold(text)
        kinds.update(dict.fromkeys(redacted.kinds))
        return redacted.text

    title, body = clean(title), clean(body)
    page = new(
        vault,
        title,
        body,
        tier=tier,
        tags=[tag for tag in as_tuple(tags) if clean(tag) == tag],
        pin=pin,
        ttl=ttl,
        session=session and clean(session),
        path=path and clean(path),
        project=project,
        supersedes=supersedes,
        sources=[clean(source) for source in as_tuple(sources)],
    )
    with begin(vault) as run:
        similar = _similar(View(run), page.path, title, body)
    return Remembered(**vars(page), similar=similar, redacted=tuple(kinds))


@query
def _similar(view: View, path: str, title: str, body: str) -> tuple[Similar, ...]:
    asked = f"{title} {body}".replace('"', " ")  # quotes would ask for a phrase
    if is_long := len(asked) > _QUERY_CHARS:  # its opening may be a template's; long words tell more
        words = dict.fromkeys(re.findall(r"\w{1,30}", asked[:100_000]))
        asked = " ".join(sorted(words, key=len, reverse=True)[:_QUERY_WORDS])
    if not re.search(r"[^\W_]", asked):
        return ()
    own, found = sketch(body.strip() or title), []
    finder = Finder(view.run, asked, Selection(within=view.run.vault.within), "keyword" if is_long else None)
    for hit in finder.find(view, _SHORTLIST).hits:
        page, match = hit.page, hit.match
        if page.path == path or page.outdated:
            continue
        words_alike = resemblance(own, sketch(view.run.read(page.path).body.strip() or page.note.title))
        meaning = min(1.0, max(match.cosines, default=0))
        if words_alike >= _SAME_WORDS or meaning >= _SAME_MEANING:
            found.append(Similar(path=page.path, title=page.note.title, similarity=max(words_alike, meaning)))
    return tuple(sorted(found, key=lambda page: -page.similarity))
