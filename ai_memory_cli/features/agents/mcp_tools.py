"""The MCP tools. A docstring is the description that every prompt pays for, so it is short, and true."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from anyio.from_thread import check_cancelled
from mcp import MCPError
from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.types import CallToolResult, ListRootsRequest, ListRootsResult, TextContent
from pydantic import Field

from ...core.values.errors import MemError
from ...core.values.page import clean_actor
from ...core.values.paths import well_formed
from ...notes.projects import project_of
from ...notes.update import READ_CHARS
from ...search.context import BUDGET
from ...sweep.results import to_json
from ...vault import Vault

# Results as the client gets them: the JSON of `--json`, cut to a size that a prompt can take.


MAX_ITEMS, MAX_CHARS = 20, 1000
_ASKED_FOR = ("body", "text", "hits", "parts")  # an argument of the tool bounds these
_OF_A_LISTED_PAGE = ("path", "title", "snippet", "line", "updated_at", "tier", "project", "tags")
_MARKS = ("weak", "outdated", "superseded_by", "archived", "pinned")
# These clients give their model a result's structured content, where there is any, in place of its text.
_PREFER_STRUCTURE = ("claude-code", "codex")


def success(result: object) -> CallToolResult:
    data = _bounded(to_json(result))
    return CallToolResult(content=[_as_text(data)], structured_content=data)


def listing(ctx: Context, result: object, key: str) -> CallToolResult:
    """The model reads only those fields of each page under `key` that it can use, and no empty one."""
    data, wanted = _bounded(to_json(result)), (*_OF_A_LISTED_PAGE, *_MARKS)
    pages = [{name: page[name] for name in wanted if page.get(name)} for page in data[key]]
    brief = {name: value for name, value in data.items() if value} | {key: pages}
    is_for_model = _client_name(ctx).startswith(_PREFER_STRUCTURE)
    return CallToolResult(content=[_as_text(brief)], structured_content=brief if is_for_model else data)


def _as_text(data: object) -> TextContent:
    return TextContent(text=json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def _client_name(ctx: Context) -> str:
    return client.client_info.name if (client := ctx.session.client_params) else ""


def failure(error: MemError) -> CallToolResult:
    message = _bounded(str(error))
    data = {"error": {"code": error.code, "message": message}}
    return CallToolResult(content=[TextContent(text=message)], structured_content=data, is_error=True)


def _bounded(value: Any, whole: bool = False) -> Any:
    """A list that is cut gets its full length beside it: `trashed` gets `trashed_total`."""
    if isinstance(value, str):
        text = value if whole or len(value) <= MAX_CHARS else value[:MAX_CHARS] + "…"
        return well_formed(text)  # a file name that is not UTF-8 would end the server
    if isinstance(value, list):
        return [_bounded(item) for item in (value if whole else value[:MAX_ITEMS])]
    if not isinstance(value, dict):
        return value
    fields = {}
    for key, item in value.items():
        fields[key] = _bounded(item, key in _ASKED_FOR)
        if isinstance(item, list) and len(fields[key]) < len(item):
            fields[f"{key}_total"] = len(item)
    return fields


# Where the client is working: its first root, else the folder that it names or started the server in.


_PATIENCE = 5  # seconds


async def _roots(ctx: Context) -> ListRoots | ListRootsResult:
    """Asked at every call, since they change as the user opens another folder."""
    if ctx.client_capabilities and ctx.client_capabilities.roots is not None:
        if not ctx.session.can_send_request:  # from protocol 2026-07-28 the question travels in a result
            return ListRoots()
        # The SDK could ask here too, but would fail the tool if the client gave no answer, or a bare path.
        with suppress(MCPError, ValueError):
            given: ListRootsResult = await ctx.session.send_request(
                ListRootsRequest(), ListRootsResult, _PATIENCE
            )
            return given
    return ListRootsResult(roots=[])


async def _folder(given: Annotated[ListRootsResult, Resolve(_roots)]) -> str | None:
    """None where the server was started in a folder that says nothing of the work."""
    if given.roots:
        return url2pathname(urlsplit(str(given.roots[0].uri)).path)
    if os.path.isdir(named := os.environ.get("MEM_PROJECT_DIR", "")):
        return named
    with suppress(OSError):  # the folder has been deleted
        here = os.getcwd()
        if here not in (os.path.dirname(here), os.path.realpath(os.path.expanduser("~"))):
            return here
    return None


Folder = Annotated[str | None, Resolve(_folder)]


# The tools.


Tier = Literal["working", "episodic", "semantic", "procedural"]
PageName = Annotated[str, Field(description="A path, or a unique file name, title or alias.")]
Tiers = Annotated[Sequence[Literal[Tier, "none"]], Field(description="Only any of these.")]
Tags = Annotated[Sequence[str], Field(description="Only pages with all of these.")]
Pattern = Annotated[str, Field(description="Only paths that match, as in .gitignore: daily/")]
Track = Annotated[bool, Field(description="False: count no read.")]
Project = Annotated[str, Field(description="Another project's name, or all.")]


class Tools:
    def __init__(self, vault: Vault, actor: str | None) -> None:
        self.vault, self.actor = vault, actor

    def _for(self, ctx: Context, folder: str | None) -> Vault:
        """The vault as this client sees it. A call that it cancels stops waiting for the lock."""
        vault = copy(self.vault)
        vault.within = project_of(folder, vault.root, record=True).ids if folder else ()
        vault.actor = clean_actor(self.actor or _client_name(ctx)) or vault.actor
        vault.while_waiting = check_cancelled
        return vault

    def remember(
        self,
        ctx: Context,
        folder: Folder,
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
    ) -> CallToolResult:
        """Write a new page. It never overwrites one; `similar` names existing pages that are nearly the same.
        Secrets are redacted. Tiers: semantic (the default) is a fact and procedural a how-to, both kept;
        episodic (the default with `ttl` or `session`) fades unless read; working is pinned until `close`."""
        page = self._for(ctx, folder).remember(
            title,
            body,
            tier=tier,
            tags=tags,
            pin=pin,
            ttl=ttl or None,
            session=session,
            path=path,
            project=project,
            supersedes=supersedes or (),
            sources=sources,
        )
        return success(page)

    def search(
        self,
        ctx: Context,
        folder: Folder,
        query: str,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        tier: Tiers = (),
        tag: Tags = (),
        path: Pattern = "",
        project: Project = "",
        track: Track = True,
    ) -> CallToolResult:
        """Find pages by plain words, and by meaning too if the vault has been embedded. Gives a snippet of
        each, best first, and matches in the trash. An `outdated` hit is no longer true, an `archived` one is
        old, and a `weak` one may be beside the point. The best hits count as read, so they fade later."""
        found = self._for(ctx, folder).search(
            query, limit=limit, tier=tier, tag=tag, path=path or (), project=project, track=track
        )
        return listing(ctx, found, "hits")

    def recent(
        self,
        ctx: Context,
        folder: Folder,
        limit: Annotated[int, Field(ge=1, le=MAX_ITEMS)] = 10,
        since: Annotated[str, Field(description="A date, or 7d.")] = "",
        tier: Tiers = (),
        project: Project = "",
    ) -> CallToolResult:
        """The pages that were written or edited last, newest first, records of sessions among them."""
        found = self._for(ctx, folder).list(
            sort="updated", limit=limit, since=since or None, tier=tier, project=project
        )
        return listing(ctx, found, "pages")

    def read(
        self,
        ctx: Context,
        folder: Folder,
        page: PageName,
        line: Annotated[int, Field(description="Start at this line, as `search` gave it.")] = 0,
        offset: Annotated[int, Field(description="In characters.")] = 0,
        limit: int = READ_CHARS,
        track: Track = True,
    ) -> CallToolResult:
        """A page's text, standing and `content_hash`. It gives at most 16000 characters; where there are
        more, call again from `next_offset`. Counts as a read."""
        return success(
            self._for(ctx, folder).read(page, line=line or None, offset=offset, limit=limit, track=track)
        )

    def update(
        self,
        ctx: Context,
        folder: Folder,
        page: PageName,
        body: Annotated[str, Field(description="The new text.")],
        content_hash: Annotated[str, Field(description="From the last read or update of the page.")],
        old: Annotated[str | None, Field(description="A passage that occurs once in the page.")] = None,
        append: bool = False,
    ) -> CallToolResult:
        """Replace a page's whole text with `body`; or only the passage `old`; or `append` to it. Replaced
        text is not kept. Refuses a page that changed since it was read, and whole replacement of one that was
        read in part. Never changes tier, pin or tags."""
        return success(self._for(ctx, folder).update(page, body, content_hash, old=old, append=append))

    def context(
        self,
        ctx: Context,
        folder: Folder,
        query: str = "",
        budget: Annotated[int, Field(le=20_000, description="In tokens.")] = BUDGET,
        session: Annotated[str, Field(description="Leave out other sessions' working pages.")] = "",
        tier: Tiers = (),
        tag: Tags = (),
        path: Pattern = "",
        project: Project = "",
        track: Track = True,
    ) -> CallToolResult:
        """One markdown pack within a budget, each part with its path: the latest working pages, then the best
        passages for the query, or with no query the pinned and strongest pages. Only what the query found
        counts as read."""
        pack = self._for(ctx, folder).context(
            query,
            budget=budget,
            session=session,
            tier=tier,
            tag=tag,
            path=path or (),
            project=project,
            track=track,
        )
        # Beside structured content, the pack would reach the model twice, or as escaped JSON.
        about = {key: value for key, value in _bounded(to_json(pack)).items() if key != "text"}
        text = TextContent(text=well_formed(pack.text) or "No pages match.")
        return CallToolResult(content=[text], _meta={"mem/pack": about})

    def feedback(
        self,
        ctx: Context,
        folder: Folder,
        page: PageName,
        signal: Literal["helpful", "not-helpful", "stale", "wrong"],
    ) -> CallToolResult:
        """Move a page's salience, and so how long it lasts: helpful adds 0.25, up to 2; not-helpful takes
        0.25, down to 0.25; stale and wrong drop it to 0.25 and mark it outdated, which helpful undoes."""
        return success(self._for(ctx, folder).feedback(page, signal))

    def pin(self, ctx: Context, folder: Folder, page: PageName) -> CallToolResult:
        """Keep a page whatever its score or expiry. Only the user can unpin it."""
        return success(self._for(ctx, folder).pin(page))

    def close(
        self, ctx: Context, folder: Folder, pages: Sequence[str] = (), session: str = ""
    ) -> CallToolResult:
        """Make finished working pages episodic, so that they fade: these pages, or a session's, or with
        neither all of this project's."""
        return success(self._for(ctx, folder).close(*pages, session=session))

    def forget(self, ctx: Context, folder: Folder, page: PageName) -> CallToolResult:
        """Move a page to the trash, from which `restore` brings it back until `purge_at`. Refuses a pinned
        or working page."""
        return success(self._for(ctx, folder).forget(page))

    def restore(
        self,
        ctx: Context,
        folder: Folder,
        page: PageName,
        to: Annotated[str, Field(description="Another path, if its own is taken.")] = "",
    ) -> CallToolResult:
        """Bring a page back from the trash or archive, and start its age again. It never overwrites one."""
        return success(self._for(ctx, folder).restore(page, to=to or None))

    def consolidate(self, ctx: Context, folder: Folder) -> CallToolResult:
        """List the `sessions` that no page has in its `sources` yet, and pages that nearly repeat each other.
        `read` them, then `remember` each lesson with their paths as `sources`. Changes nothing."""
        return success(self._for(ctx, folder).consolidate())

    def status(
        self,
        ctx: Context,
        folder: Folder,
        at: Annotated[str, Field(description="Preview another day: a date, or +30d.")] = "",
    ) -> CallToolResult:
        """Counts of pages by tier, verdict and score, and under `sweep` what the next sweep would archive,
        trash, purge and revive. A list is cut at 20, with its length in `<name>_total`. Changes nothing."""
        return success(self._for(ctx, folder).status(at=at or None))
