"""What the views and the actions share: the vault, addresses, templates, and how a failure is shown."""

import json
import os
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from ...api import MemError, Vault
from ...core.values.times import to_datetime
from . import words

_STATUSES = {"not-found": 404, "usage": 400, "locked": 503}


class Site:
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
        self._templates.globals.update(
            url=self.url,
            token=token,
            words=words,
            imports=imports,
            read_only=read_only,
            vault_name=os.path.basename(vault.root),
        )

    def url(self, view: str, /, **query: str) -> str:
        """Empty values are left out."""
        given = {name: value for name, value in query.items() if value != ""}
        return f"{view}?{urlencode({**given, 'token': self.token}, safe='/')}"

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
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
            return self.render("failure.html", status, message=message, missing=status == 404)
        return PlainTextResponse(message.encode("utf-8", "replace"), status)
