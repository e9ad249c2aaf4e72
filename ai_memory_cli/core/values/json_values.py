"""Named values as plain ones: any result as JSON, and the fields that are set."""

from datetime import datetime
from typing import Any, NamedTuple

from .times import iso

_PLAIN = frozenset((str, int, float, bool, type(None)))


def set_fields(named: NamedTuple) -> dict[str, Any]:
    """Without those that are None."""
    return {name: value for name, value in named._asdict().items() if value is not None}


def to_json(value: Any) -> Any:
    """Any result as the dicts, lists and text that `--json` and the MCP tools give."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is datetime:
        return iso(value)
    if kind is tuple or kind is list:
        return [to_json(item) for item in value]
    fields = value._asdict() if isinstance(value, tuple) else getattr(value, "__dict__", value)  # type: ignore[attr-defined]
    return {key: item if type(item) in _PLAIN else to_json(item) for key, item in fields.items()}
