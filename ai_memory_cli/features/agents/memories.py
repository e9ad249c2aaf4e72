"""An agent's own pages: writing one without a look at the vault first, and closing its working pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...core.run.base import Base, Duration, Many, as_tuple
from ...core.run.lookup import find
from ...core.run.run import begin
from ...core.run.view import View, query
from ...core.values.errors import PageError, Problem, UsageError
from ...core.values.page import Page, is_agents, session_name
from ...core.values.selection import Selection
from ...notes.create import Written, new
from ...notes.info import PageInfo
from ...notes.keys import change, unpinned
from ...notes.private import withhold
from ...search.resemblance import resemblance, sketch
from ...search.search import find_hits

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
    """As `new`, without secrets, and name the pages that already say nearly the same. That is no read.

    The page is semantic, and so lasts, unless it is given a `tier`, a `session` or a `ttl`.
    """
    kinds: dict[str, None] = {}

    def clean(text: str) -> str:
        redacted = withhold(text)
        kinds.update(dict.fromkeys(redacted.kinds))
        return redacted.text

    title, body = clean(title), clean(body)
    if tier is None and ttl is None and not session:
        with begin(vault) as run:  # the correction of a how-to is a how-to
            older = (view := View(run)).at([find(view, name) for name in as_tuple(supersedes)])
        tier = "procedural" if any(page.tier == "procedural" for page in older) else "semantic"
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
    wanted = Selection(within=view.run.vault.within)
    for hit in find_hits(view, asked, wanted, _SHORTLIST, "keyword" if is_long else None).hits:
        page, match = hit.page, hit.match
        if page.path == path or page.outdated:
            continue
        words_alike = resemblance(own, sketch(view.run.read(page.path).body.strip() or page.note.title))
        meaning = min(1.0, max(match.cosines, default=0))
        if words_alike >= _SAME_WORDS or meaning >= _SAME_MEANING:
            found.append(Similar(path=page.path, title=page.note.title, similarity=max(words_alike, meaning)))
    return tuple(sorted(found, key=lambda page: -page.similarity))


class Ended(NamedTuple):
    dry_run: bool
    session: str
    pages: tuple[PageInfo, ...]  # as they are afterwards
    open_sessions: tuple[str, ...]  # the others that have working pages
    problems: tuple[Problem, ...]


def end_session(vault: Base, name: str, *, dry_run: bool = False) -> Ended:
    """Make a session's working pages episodic and unpinned, with their age starting today."""
    if not session_name(name):
        raise UsageError("Name the session to end.")
    return _close(vault, (), session_name(name), dry_run=dry_run)


def close(vault: Base, *pages: str, session: str | None = None) -> Ended:
    """As `end_session`, for an agent: these pages, or a session's, or else all of its project's.

    A working page with neither a session nor an agent's project is the user's, and is refused.
    """
    return _close(vault, pages, session_name(session), dry_run=False)


def _close(vault: Base, names: Sequence[str], session: str, *, dry_run: bool) -> Ended:
    def edit(page: Page) -> Page:
        if page.tier != "working" or page.keys.session != working[page.path].keys.session:
            return page  # it has changed meanwhile
        # A rule's pin outlives the session, and is no reason to keep the page in the working tier.
        unruled = page._replace(defaults=page.defaults._replace(pinned_by=None))
        return unpinned(unruled, run.now)._replace(defaults=page.defaults)

    with begin(vault) as run:
        found = (view := View(run)).live(Selection(tiers=("working",), within=vault.within))
        working = {page.path: page for page in found if not page.note.problem}
        if names:
            ending = {find(view, name) for name in names}
            closable = {p.path for p in working.values() if p.keys.session or is_agents(p.note.project)}
            if wrong := ending - closable:
                raise PageError(min(wrong), "it is not a working page of a session or of this project")
        elif session:
            ending = {page.path for page in working.values() if session_name(page.keys.session) == session}
        else:
            ending = {page.path for page in working.values() if page.note.project in (vault.within or ())}
        paths = [f"{run.root}/{path}" for path in sorted(ending)]
        done = change(run, paths, edit, dry_run=dry_run) if paths else None
    others = {session_name(working[path].keys.session) for path in working.keys() - ending} - {""}
    pages, problems = (done.pages, done.problems) if done else ((), ())
    return Ended(dry_run, session, pages, tuple(sorted(others)), problems)
