"""mem0's memories: the JSON of `get_all`, or the markdown file that its agent plug-in exports."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...core.pages.parser import texts
from . import reading
from .reading import ForeignRecord, Found, attempt, chosen, fields_of, keys_from, text_of

_HEADER = re.compile(r"(?m)^---[ \t]*\n(id:.*\n(?:\w++:.*\n)*+)---[ \t]*$")
_EXPORT_NAME = re.compile(r"mem0-export-(.+)-\d{4}-\d\d-\d\d")


def records(path: Path) -> Iterator[Found]:
    text = reading.read_text(path)
    before, *parts = _HEADER.split(text)
    reading.check_count(len(parts) // 2)
    values: dict[str, object] = {}
    for number, (header, memory) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1):
        values[f"{path.name}, record {number}"] = reading.key_lines(header) | {"memory": memory}
    named = _EXPORT_NAME.match(path.name)
    for place, value in (
        values or reading.json_values(path, before, "data", "results", "memories")[0]
    ).items():
        yield attempt(place, _record, value, named and named[1])


def _record(place: str, value: object, project: str | None) -> ForeignRecord:
    memory = fields_of(value)
    text, categories = text_of(memory, "memory"), memory.get("categories")
    keys = keys_from(
        # mem0 forgets nothing by age, so only what belonged to one run is left to fade.
        tier="episodic" if memory.get("run_id") and memory.get("created_at") else "semantic",
        expires_at=memory.get("expiration_date"),
        **chosen(memory, "created_at", "updated_at"),
    )
    theirs = {"tags": texts(categories) if type(categories) is str else categories}
    theirs |= chosen(
        memory, "user_id", "agent_id", "run_id", "type", "confidence", "branch", "files", "metadata"
    )
    project = str(memory.get("app_id") or "") or project
    return ForeignRecord(place, str(memory.get("id") or text), text, keys, project=project, theirs=theirs)
