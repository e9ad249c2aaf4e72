"""The tools. A docstring is the description that every prompt pays for, so it is short, and true."""

from collections.abc import Sequence
from copy import copy
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from ..app.pages.update import READ_CHARS
from ..app.search.context import BUDGET
from ..domain.page import clean_actor
from ..vault import Vault
from .results import success

Tier = Literal["working", "episodic", "semantic", "procedural"]
PageName = Annotated[str, Field(description="A path, or a unique file name, title or alias.")]
Tiers = Annotated[Sequence[Literal[Tier, "none"]], Field(description="Only any of these.")]
Tags = Annotated[Sequence[str], Field(description="Only pages with all of these.")]
Pattern = Annotated[str, Field(description="Only paths that match, as in .gitignore: daily/")]
Track = Annotated[bool, Field(description="False: count no read.")]


class Tools:
    def __init__(self, vault: Vault, actor: str | None) -> None:
        self.vault, self.actor = vault, actor

    def _for(self, ctx: Context) -> Vault:
        """The vault with this client as its actor."""
        client = ctx.session.client_params
        vault = copy(self.vault)
        vault.actor = clean_actor(self.actor or (client.client_info.name if client else None)) or vault.actor
        return vault

    def remember(
        self,
        title: str,
        body: Annotated[str, Field(description="Markdown, without front matter.")],
        tier: Tier | None = None,
        tags: Sequence[str] = (),
        pin: bool = False,
        ttl: Annotated[str, Field(description="Expire it after, say, 12h or 7d, unless pinned.")] = "",
        session: Annotated[str, Field(description="The session that a working page belongs to.")] = "",
        path: Annotated[str, Field(description="A file, or a folder/. Default: from the title.")] = "",
    ) -> CallToolResult:
        """Write a new page. It never overwrites one; `similar` names existing pages that are nearly the same.
        Tiers: episodic (the usual default) is an event, and fades unless read; semantic is a fact and
        procedural a how-to, both kept by default; working is pinned until the user ends its session."""
        page = self.vault.remember(
            title, body, tier=tier, tags=tags, pin=pin, ttl=ttl or None, session=session, path=path
        )
        return success(page)

    def search(
        self,
        ctx: Context,
        query: str,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        tier: Tiers = (),
        tag: Tags = (),
        path: Pattern = "",
        track: Track = True,
    ) -> CallToolResult:
        """Find pages by plain words, and by meaning too if the vault has been embedded. Gives a snippet of
        each, best first, and matches in the trash. Each hit counts as a read, which keeps it from fading."""
        vault = self._for(ctx)
        return success(vault.search(query, limit=limit, tier=tier, tag=tag, path=path or (), track=track))

    def read(
        self,
        ctx: Context,
        page: PageName,
        offset: Annotated[int, Field(description="In characters.")] = 0,
        limit: int = READ_CHARS,
        track: Track = True,
    ) -> CallToolResult:
        """A page's text, standing and `content_hash`. It gives at most 16000 characters; where there are
        more, call again from `next_offset`. Counts as a read."""
        return success(self._for(ctx).read(page, offset=offset, limit=limit, track=track))

    def update(
        self,
        page: PageName,
        body: Annotated[str, Field(description="The new text.")],
        content_hash: Annotated[str, Field(description="From the last read or update of the page.")],
        old: Annotated[str | None, Field(description="A passage that occurs once in the page.")] = None,
        append: bool = False,
    ) -> CallToolResult:
        """Replace a page's whole text with `body`; or only the passage `old`; or `append` to it. Replaced
        text is not kept. Refuses a page that changed since it was read, and whole replacement of one that was
        read in part. Never changes tier, pin or tags."""
        return success(self.vault.update(page, body, content_hash, old=old, append=append))

    def context(
        self,
        ctx: Context,
        query: str = "",
        budget: Annotated[int, Field(le=20_000, description="In tokens.")] = BUDGET,
        session: Annotated[str, Field(description="Leave out other sessions' working pages.")] = "",
        tier: Tiers = (),
        tag: Tags = (),
        path: Pattern = "",
        track: Track = True,
    ) -> CallToolResult:
        """One markdown pack within a budget, each part with its path: working pages, then the best passages
        for the query, or with no query the pinned and strongest pages. Only what the query found counts as
        read."""
        pack = self._for(ctx).context(
            query, budget=budget, session=session, tier=tier, tag=tag, path=path or (), track=track
        )
        return success(pack, pack.text or "No pages match.")

    def feedback(
        self, page: PageName, signal: Literal["helpful", "not-helpful", "stale", "wrong"]
    ) -> CallToolResult:
        """Move a page's salience, and so how long it lasts: helpful adds 0.25, up to 2; not-helpful takes
        0.25, down to 0.25; stale and wrong drop it to 0.25, so the next sweep may trash it."""
        return success(self.vault.feedback(page, signal))

    def pin(self, page: PageName) -> CallToolResult:
        """Keep a page whatever its score or expiry. Only the user can undo it: by unpinning the page or, for
        a working page, by ending its session."""
        return success(self.vault.pin(page))

    def forget(self, page: PageName) -> CallToolResult:
        """Move a page to the trash, from which `restore` brings it back until `purge_at`. Refuses a pinned
        or working page."""
        return success(self.vault.forget(page))

    def restore(
        self,
        page: PageName,
        to: Annotated[str, Field(description="Another path, if its own is taken.")] = "",
    ) -> CallToolResult:
        """Bring a page back from the trash, and start its age again. It never overwrites one."""
        return success(self.vault.restore(page, to=to or None))

    def status(
        self, at: Annotated[str, Field(description="Preview another day: a date, or +30d.")] = ""
    ) -> CallToolResult:
        """Counts of pages by tier, verdict and score, and under `sweep` what the next sweep would trash,
        purge and revive. A list is cut at 20, with its full length in `<name>_total`. Changes nothing."""
        return success(self.vault.status(at=at or None))
