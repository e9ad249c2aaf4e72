"""One memory of another tool, and how its fields become mem's keys."""

import os
from collections.abc import Callable, Mapping, Sequence
from math import floor
from types import MappingProxyType
from typing import Any, NamedTuple

from ...core.pages.parser import parse_value
from ...core.values.errors import Problem
from ...core.values.page import Keys
from ...notes.projects import project_of

Fields = Mapping[str, Any]


class Relation(NamedTuple):
    label: str
    target: str  # a record's id


class ForeignRecord(NamedTuple):
    place: str  # where it is in the source, for a message
    id: str  # the same at every import, and no other record's
    text: str
    keys: Keys
    title: str = ""  # else the start of its text
    path: str = ""  # where its links expect it. Else a name is made from its title
    project: str | None = None
    theirs: Fields = MappingProxyType({})  # other keys, kept as they are
    relations: Sequence[Relation] = ()


Found = ForeignRecord | Problem | None  # None for a memory that was deleted there


def attempt(place: str, convert: Callable[..., ForeignRecord | None], *arguments: Any) -> Found:
    """A bad record is a problem, and the others go on."""
    try:
        return convert(place, *arguments)
    except OSError as error:
        return Problem(place, None, f"cannot be read: {error.strerror}")
    except ValueError as error:
        return Problem(place, None, str(error))


def fields_of(value: object) -> Fields:
    if isinstance(value, ValueError):  # see `json_values`
        raise value
    if not isinstance(value, dict):
        raise ValueError("is not a JSON object")
    return value


def text_of(fields: Fields, name: str) -> str:
    if type(text := fields.get(name)) is not str or not text.strip():
        raise ValueError(f"has no text in `{name}`")
    return text


def chosen(fields: Fields, *names: str) -> dict[str, Any]:
    return {name: fields.get(name) for name in names}


def keys_from(**values: object) -> Keys:
    """Read as a page's own keys are, so the same values are refused."""
    keys = {}
    for key, value in values.items():
        if value is not None:
            try:
                parsed = parse_value(key, value if type(value) is list else str(value))
            except ValueError as error:
                raise ValueError(f"its `{key}` {error}") from None
            keys[key] = floor(parsed) if parsed and key.endswith("_at") else parsed
    return Keys(**keys)


def project_at(folder: object, name: str | None) -> str | None:
    """An agent's project in that folder. Only its name, where the folder is not on this machine."""
    return project_of(folder).ids[0] if type(folder) is str and os.path.isdir(folder) else name
