"""The MCP tools: each one's arguments and description. The server passes a call to `Vault`'s method.

Every prompt pays for a description, so it is short, and true.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from ...notes.update import READ_CHARS
from ...search.context import BUDGET

MAX_ITEMS = 20  # in a list that no argument bounds

Tier = Literal["working", "episodic", "semantic", "procedural"]
PageName = Annotated[str, Field(description="A path, or a unique file name, title or alias.")]
Tiers = Annotated[Sequence[Literal[Tier, "none"]], Field(description="Only any of these.")]
Tags = Annotated[Sequence[str], Field(description="Only pages with all of these.")]
Pattern = Annotated[str, Field(description="Only paths that match, as in .gitignore: daily/")]
Track = Annotated[bool, Field(description="False: count no read.")]
Project = Annotated[str, Field(description="Another project's name, or all.")]


def remember(
    title: str,
    body: Annotated[str, Field(description="Markdown, without front matter.")],
    tier: Tier | None = None,
    tags: Sequence[str] = (),
    pin: bool = False,
    ttl: Annotated[str, Field(description="Expire it after, say, 12h or 7d, unless pinned.")] = "",
    session: Annotated[str, Field(description="The session that a working page belongs to.")] = "",
    path: Annotated[str, Field(description="A file, or a folder/. Default: from the title.")] = "",
    project: Annotated[str, Field(description="global: for every project. Default: this one.")] = "",
    supersedes: Annotated[str | Sequence[str], Field(description="The pages that this corrects.")] = (),
    sources: Annotated[Sequence[str], Field(description="The paths that a lesson comes from.")] = (),
) -> None:
    """Write a new page. It never overwrites one; `similar` names existing pages that are nearly the same.
    Secrets are redacted. Tiers: semantic (the default) is a fact and procedural a how-to, both kept;
    episodic (the default with `ttl` or `session`) fades unless read; working is pinned until `close`."""


def search(
    query: str,
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
    tier: Tiers = (),
    tag: Tags = (),
    path: Pattern = "",
    project: Project = "",
    track: Track = True,
) -> None:
    """Find pages by plain words, and by meaning too if the vault has been embedded. Gives a snippet of
    each, best first, and matches in the trash. An `outdated` hit is no longer true, an `archived` one is
    old, and a `weak` one may be beside the point. The best hits count as read, so they fade later."""


def recent(
    limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] = 10,
    since: Annotated[str, Field(description="A date, or 7d.")] = "",
    tier: Tiers = (),
    project: Project = "",
) -> None:
    """The pages that were written or edited last, newest first, records of sessions among them."""


def read(
    page: PageName,
    line: Annotated[int, Field(description="Start at this line, as `search` gave it.")] = 0,
    offset: Annotated[int, Field(description="In characters.")] = 0,
    limit: int = READ_CHARS,
    track: Track = True,
) -> None:
    """A page's text, standing and `content_hash`. It gives at most 16000 characters; where there are
    more, call again from `next_offset`. Counts as a read."""


def update(
    page: PageName,
    body: Annotated[str, Field(description="The new text.")],
    content_hash: Annotated[str, Field(description="From the last read or update of the page.")],
    old: Annotated[str | None, Field(description="A passage that occurs once in the page.")] = None,
    append: bool = False,
) -> None:
    """Replace a page's whole text with `body`; or only the passage `old`; or `append` to it. Replaced
    text is not kept. Refuses a page that changed since it was read, and whole replacement of one that was
    read in part. Never changes tier, pin or tags."""


def context(
    query: str = "",
    budget: Annotated[int, Field(le=20_000, description="In tokens.")] = BUDGET,
    session: Annotated[str, Field(description="Leave out other sessions' working pages.")] = "",
    tier: Tiers = (),
    tag: Tags = (),
    path: Pattern = "",
    project: Project = "",
    track: Track = True,
) -> None:
    """One markdown pack within a budget, each part with its path: the latest working pages, then the best
    passages for the query, or with no query the pinned and strongest pages. Only what the query found
    counts as read."""


def feedback(page: PageName, signal: Literal["helpful", "not-helpful", "stale", "wrong"]) -> None:
    """Move a page's salience, and so how long it lasts: helpful adds 0.25, up to 2; not-helpful takes
    0.25, down to 0.25; stale and wrong drop it to 0.25 and mark it outdated, which helpful undoes."""


def pin(page: PageName) -> None:
    """Keep a page whatever its score or expiry. Only the user can unpin it."""


def close(pages: Sequence[str] = (), session: str = "") -> None:
    """Make finished working pages episodic, so that they fade: these pages, or a session's, or with
    neither all of this project's."""


def forget(page: PageName) -> None:
    """Move a page to the trash, from which `restore` brings it back until `purge_at`. Refuses a pinned
    or working page."""


def restore(
    page: PageName, to: Annotated[str, Field(description="Another path, if its own is taken.")] = ""
) -> None:
    """Bring a page back from the trash or archive, and start its age again. It never overwrites one."""


def consolidate() -> None:
    """List the `sessions` that no page has in its `sources` yet, and pages that nearly repeat each other.
    `read` them, then `remember` each lesson with their paths as `sources`. Changes nothing."""


def status(at: Annotated[str, Field(description="Preview another day: a date, or +30d.")] = "") -> None:
    """Counts of pages by tier, verdict and score, and under `sweep` what the next sweep would archive,
    trash, purge and revive. A list is cut at 20, with its length in `<name>_total`. Changes nothing."""


READING = (search, recent, read, context, consolidate, status)
WRITING = (remember, update, feedback, pin, close, forget, restore)
DESTRUCTIVE = (update, feedback, close, forget)  # feedback overwrites salience, which can chill a page
IDEMPOTENT = (update, pin, close, forget)
