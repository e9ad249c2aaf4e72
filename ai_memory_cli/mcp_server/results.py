"""Results as the client gets them: the JSON of `--json`, cut to a size that a prompt can take."""

import json
from typing import Any

from mcp.types import CallToolResult, TextContent

from ..app.results import to_json
from ..domain.errors import MemError
from ..domain.paths import well_formed

MAX_ITEMS, MAX_CHARS = 20, 1000
_ASKED_FOR = ("body", "text", "hits", "parts")  # an argument of the tool bounds these


def success(result: object, text: str | None = None) -> CallToolResult:
    """`text` is what the model reads, where that should not be the JSON."""
    data = _bounded(to_json(result))
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")) if text is None else text
    return CallToolResult(content=[TextContent(text=text)], structured_content=data)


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
