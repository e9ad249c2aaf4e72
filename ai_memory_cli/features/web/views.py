"""Every GET. None of them changes a page or counts a read."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response

from ...api import Explanation, MemError, UsageError
from ...core.values.paths import fold
from . import contents, dots, note, triage, words
from .site import Site

_ROUGH_PAST = 3000  # pages. A larger map is drawn roughly first, and then exactly
_HITS = 30
_ROWS = 300
_LOG_ROWS = 100


class Views:
    def __init__(self, site: Site) -> None:
        self.site, self.vault = site, site.vault

    def map(self, request: Request) -> Response:
        settings = self.vault.config()
        half_life = f"{settings['decay.half_life_days']:.4g}" if settings["model"] == "decay" else None
        return self.site.render("map.html", half_life=half_life, folder=_text(request, "folder"))

    def map_data(self, request: Request) -> Response:
        found = self.vault.map(
            folder=_text(request, "folder"),
            half_life_days=_number(request, "half_life"),
            rough_past=_ROUGH_PAST if _text(request, "rough") else None,
        )
        return JSONResponse(dots.draw(found))

    def notice(self, request: Request) -> Response:
        """Asked for once the map is drawn, so that the map does not wait for it."""
        return JSONResponse(self.vault.sweep(dry_run=True).notice)

    def backtest(self, request: Request) -> Response:
        outcome = self.vault.backtest(half_life_days=_number(request, "half_life")).decaying
        return JSONResponse(
            {"miss_rate": outcome.miss_rate, "misses": outcome.misses, "returns": outcome.returns}
        )

    def triage(self, request: Request) -> Response:
        within = _number(request, "within")
        asked = triage.Filters(
            within=14 if within is None else int(within),
            q=_text(request, "q"),
            folder=_text(request, "folder"),
            tag=_text(request, "tag"),
        )
        queue = triage.arrange(self.vault, asked)
        return self.site.render("triage.html", asked=asked, **queue._asdict())

    def preview(self, request: Request) -> Response:
        page = self.vault.explain(_exact_path(request))
        return self.site.render("preview.html", page=page, **self._contents(page, look="yes"))

    def page(self, request: Request) -> Response:
        state = contents.state_of(self.vault, _exact_path(request))  # first, so that it is never the newer
        page = self.vault.explain(_exact_path(request))
        return self.site.render(
            "page.html",
            page=page,
            state=state,
            curve=words.curve(page),
            links=None if page.trash_path else self.vault.links(page.path),
            **self._contents(page, look=_text(request, "look")),
        )

    def _contents(self, page: Explanation, look: str) -> dict[str, Any]:
        path = page.trash_path or page.path
        text = self.vault.text(path)
        return {
            "text": note.Renderer(self.site, look).render(path, page.title, text),
            "look": look,  # it is being decided about, so opening it or its links is no read
            "cut": len(text) > note.MAX_SHOWN,
        }

    def file(self, request: Request) -> Response:
        """Anything but a plain picture is a download. An SVG still shows in a note, where it is inert."""
        file = self.vault.attachment(_text(request, "path"))
        kind = note.picture_type(file.name)
        return FileResponse(
            file,
            media_type=kind or "application/octet-stream",
            filename=file.name,
            content_disposition_type="attachment" if kind in (None, "image/svg+xml") else "inline",
            headers={"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"},
        )

    def search(self, request: Request) -> Response:
        query, start, results, mistake = _text(request, "q"), int(_number(request, "start") or 0), None, None
        try:
            if query.strip():
                results = self.vault.search(query, limit=_HITS, offset=start, track=False)
        except MemError as error:  # a query is often half typed
            mistake = str(error)
        return self.site.render(
            "search.html", query=query, results=results, mistake=mistake, start=start, step=_HITS
        )

    def trash(self, request: Request) -> Response:
        query, day = _text(request, "q"), _text(request, "day")
        named = [p for p in self.vault.trash().pages if fold(query) in fold(f"{p.title} {p.path}")]
        days = [page.trashed_at.date().isoformat() if page.trashed_at else "unknown" for page in named]
        pages = [page for page, own in zip(named, days, strict=True) if day in ("", own)]
        events = self.vault.log(limit=_LOG_ROWS + 1).events
        return self.site.render(
            "trash.html",
            query=query,
            day=day,
            days=Counter(days),
            **_some_of(pages, request),
            events=events[:_LOG_ROWS],
            more_events=len(events) > _LOG_ROWS,
        )

    def archive(self, request: Request) -> Response:
        query, listed = _text(request, "q"), self.vault.list(archived=True, sort="path", reverse=True).pages
        pages = [page for page in listed if fold(query) in fold(f"{page.title} {page.path}")]
        return self.site.render("archive.html", query=query, **_some_of(pages, request))


def _some_of(pages: Sequence[object], request: Request) -> dict[str, Any]:
    """As many as one screen lists, from the address's `start`."""
    start = int(_number(request, "start") or 0)
    start = start if start < len(pages) else 0
    return {"pages": pages[start : start + _ROWS], "start": start, "step": _ROWS, "total": len(pages)}


def _text(request: Request, name: str) -> str:
    return request.query_params.get(name, "")


def _exact_path(request: Request) -> str:
    """A bare `Ideas.md` would be a name, which finds a page in any folder once this one has gone."""
    return f"./{_text(request, 'path')}"


def _number(request: Request, name: str) -> float | None:
    if not (text := _text(request, name)):
        return None
    try:
        if 0 <= (number := float(text)) <= 1e6:
            return number
    except ValueError:
        pass
    raise UsageError(f"`{name}` in the address is not a number from 0 to a million.")
