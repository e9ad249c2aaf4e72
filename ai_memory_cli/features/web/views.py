"""Every GET, and how a failure is shown. None of them changes a page or counts a read."""

import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse, Response

from ...api import MemError, UsageError, Vault
from ...core.run.run import begin
from ...core.values.paths import fold
from ...core.values.times import to_datetime
from ...notes.show import examine, explanation
from ...review.choose import state
from ...sweep.survey import Survey
from . import contents, note, triage, words
from .map import draw

_ROUGH_PAST = 3000  # pages. A larger map is drawn roughly first, and then exactly
_HITS = 30
_ROWS = 300
_LOG_ROWS = 100
_STATUSES = {"not-found": 404, "usage": 400, "locked": 503}


class Views:
    def __init__(self, vault: Vault, token: str, read_only: bool) -> None:
        self.vault, self.token, self.read_only = vault, token, read_only
        # A script's `import` would not carry the token, so the browser is given each module's address.
        scripts = [f"/static/{file.name}" for file in Path(__file__).with_name("static").glob("*.js")]
        imports = json.dumps({"imports": {script: self.url(script) for script in scripts}})
        self.imports_hash = f"'sha256-{b64encode(sha256(imports.encode()).digest()).decode()}'"
        self._templates = Environment(
            loader=PackageLoader(__name__.rpartition(".")[0]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(url=self.url, words=words, imports=imports, read_only=read_only)
        self._templates.globals["vault_name"] = Path(vault.root).name

    def url(self, view: str, /, **query: str) -> str:
        """Empty values are left out."""
        given = {name: value for name, value in query.items() if value != ""}
        return f"{view}?{urlencode({**given, 'token': self.token}, safe='/')}"

    def _render(self, template: str, status: int = 200, **values: Any) -> Response:
        html = self._templates.get_template(template).render(now=to_datetime(self.vault.now()), **values)
        return HTMLResponse(html.encode("utf-8", "replace"), status)

    def failure(self, request: Request, error: Exception) -> Response:
        """A whole page for a person, and plain text for our scripts to show."""
        if isinstance(error, MemError):
            status, message = _STATUSES.get(error.code, 409), str(error)
        elif isinstance(error, HTTPException):
            status, message = error.status_code, "There is nothing at this address."
        else:
            status, message = 500, "mem failed. The terminal that runs `mem web` has the details."
        if "text/html" in request.headers.get("accept", ""):
            return self._render("failure.html", status, message=message, missing=status == 404)
        return PlainTextResponse(message.encode("utf-8", "replace"), status)

    def map(self, request: Request) -> Response:
        settings = self.vault.config()
        half_life = f"{settings['decay.half_life_days']:.4g}" if settings["model"] == "decay" else None
        return self._render("map.html", half_life=half_life, folder=_text(request, "folder"))

    def map_data(self, request: Request) -> Response:
        folder, half_life = _text(request, "folder"), _number(request, "half_life")
        rough_past = _ROUGH_PAST if _text(request, "rough") else None
        found = self.vault.map(folder=folder, half_life_days=half_life, rough_past=rough_past)
        return JSONResponse(draw(found))

    def notice(self, request: Request) -> Response:
        """Asked for once the map is drawn, so that the map does not wait for it."""
        return JSONResponse(self.vault.sweep(dry_run=True).notice)

    def backtest(self, request: Request) -> Response:
        outcome = self.vault.backtest(half_life_days=_number(request, "half_life")).decaying
        return JSONResponse(outcome._asdict())

    def triage(self, request: Request) -> Response:
        days = 14 if (within := _number(request, "within")) is None else int(within)
        asked = triage.Asked(days, _text(request, "q"), _text(request, "folder"), _text(request, "tag"))
        return self._render("triage.html", asked=asked, **triage.arrange(self.vault, asked))

    def preview(self, request: Request) -> Response:
        return self._render("preview.html", **self._contents(request, look="yes"))

    def page(self, request: Request) -> Response:
        shown = self._contents(request, _text(request, "look"))
        links = None if shown["page"].trash_path else self.vault.links(shown["page"].path)
        return self._render("page.html", links=links, **shown)

    def _contents(self, request: Request, look: str) -> dict[str, Any]:
        """With `look`, the page is being decided about, so opening it or its links is no read."""
        with begin(self.vault) as run:
            survey = Survey(run)
            # A bare `Ideas.md` would be a name, which finds a page in any folder once this one has gone.
            file, verdict = examine(survey, f"./{_text(request, 'path')}")
            page = explanation(survey, verdict)
        renderer = note.Renderer(self.vault, partial(self.url, look=look))
        html = renderer.render(file.note.path, page.title, file.body, contents.properties_in(file))
        is_cut = len(file.body) > note.MAX_SHOWN
        return {"page": page, "text": html, "state": state(verdict), "look": look, "cut": is_cut}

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
        """With no `start` it gives only the best hits, which is far quicker than putting all in order."""
        query, results, mistake = _text(request, "q"), None, None
        start = None if (asked := _number(request, "start")) is None else int(asked)
        try:
            if query.strip():
                results = self.vault.search(query, limit=_HITS, offset=start, track=False)
        except MemError as error:  # a query is often half typed
            mistake = str(error)
        return self._render("search.html", q=query, results=results, mistake=mistake, start=start, step=_HITS)

    def trash(self, request: Request) -> Response:
        pages, day = _named(self.vault.trash().pages, request), _text(request, "day")
        days = [page.trashed_at.date().isoformat() if page.trashed_at else "unknown" for page in pages]
        some = _some_of([page for page, own in zip(pages, days, strict=True) if day in ("", own)], request)
        events = self.vault.log(limit=_LOG_ROWS).events
        return self._render("trash.html", day=day, days=Counter(days), events=events, **some)

    def archive(self, request: Request) -> Response:
        pages = _named(self.vault.list(archived=True, sort="path", reverse=True).pages, request)
        return self._render("archive.html", **_some_of(pages, request))


def _named(pages: Sequence[Any], request: Request) -> list[Any]:
    query = fold(_text(request, "q"))
    return [page for page in pages if query in fold(f"{page.title} {page.path}")]


def _some_of(pages: Sequence[object], request: Request) -> dict[str, Any]:
    """As many as one screen lists, from the address's `start`."""
    start = int(asked) if (asked := _number(request, "start") or 0) < len(pages) else 0
    place = {"start": start, "step": _ROWS, "total": len(pages), "query": _text(request, "q")}
    return {"pages": pages[start : start + _ROWS], **place}


def _text(request: Request, name: str) -> str:
    return request.query_params.get(name, "")


def _number(request: Request, name: str) -> float | None:
    if (text := _text(request, name)) and not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text):
        raise UsageError(f"`{name}` in the address is not a number below a million.")
    return float(text) if text else None
