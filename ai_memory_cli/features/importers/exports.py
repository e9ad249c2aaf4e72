"""The tools that give their memories as JSON: MCP's reference server, mem0 and Engram."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.pages.parser import texts
from ...core.scores.events import HIGH, LOW
from ...core.scores.fsrs import STATE_KEYS
from ...core.values.errors import Problem
from ...core.values.page import Keys
from . import reading
from .reading import Fields, ForeignRecord, SourceItem, attempt, check_count, keys_from, read_text

_MEM0_HEADER = re.compile(r"(?m)^---[ \t]*\n(id:.*\n(?:\w++:.*\n)*+)---[ \t]*$")
_MEM0_FILE = re.compile(r"mem0-export-(.+)-\d{4}-\d\d-\d\d")
_USUAL_IMPORTANCE = 5  # in Engram


def mcp_memory(path: Path) -> Iterator[SourceItem]:
    """The knowledge graph of MCP's reference memory server: an entity or a relation on each line, undated."""
    file = _file_in(path, "memory.jsonl", "memory.json")
    text = read_text(file, reading.MAX_SOURCE_BYTES)
    values, graph = _json_values(file, text, "entities")  # as its `read_graph` tool gives them
    if type(graph.get("relations")) is list:
        values |= {f"{file.name}, relation {n}": value for n, value in enumerate(graph["relations"], 1)}
    entities: dict[str, ForeignRecord] = {}
    facts: dict[str, list[str]] = {}
    relations: dict[str, list[tuple[str, str]]] = {}
    for place, value in values.items():
        try:
            fields = _fields_of(value)
            theirs, observations = {"type": fields.get("entityType")}, fields.get("observations") or []
            if "relationType" in fields:
                name = _text_of(fields, "from")
                relation = (_text_of(fields, "relationType"), _text_of(fields, "to"))
                relations.setdefault(name, []).append(relation)
            elif type(observations) is list and all(type(fact) is str for fact in observations):
                name = _text_of(fields, "name")
                facts.setdefault(name, []).extend(observations)
            else:
                raise ValueError("its `observations` are not a list of texts")
        except ValueError as error:
            yield Problem(place, None, str(error))
            continue
        # A name may come twice, or only in a relation. Either way it gets one page.
        if name not in entities or not entities[name].theirs.get("type"):
            entities[name] = ForeignRecord(place, name, "", Keys(tier="semantic"), title=name, theirs=theirs)
    # Two graphs often share a name, such as `user`. The first fact tells them apart, and stays as more come.
    ids = {name: "\n".join([name, *facts.get(name, [])[:1]]) for name in entities}
    for name, entity in entities.items():
        text = "\n".join("- " + fact.replace("\n", "\n  ") for fact in dict.fromkeys(facts.get(name, ())))
        own = [(label, ids.get(target, target)) for label, target in relations.get(name, ())]
        yield entity._replace(id=ids[name], text=text, relations=own)


def mem0(path: Path) -> Iterator[SourceItem]:
    """mem0's memories: the JSON of `get_all`, or the markdown file that its agent plug-in exports."""
    text = read_text(path, reading.MAX_SOURCE_BYTES)
    before, *parts = _MEM0_HEADER.split(text)
    check_count(len(parts) // 2)
    values: dict[str, object] = {}
    for number, (header, memory) in enumerate(zip(parts[::2], parts[1::2], strict=True), 1):
        values[f"{path.name}, record {number}"] = reading.key_lines(header) | {"memory": memory}
    named = _MEM0_FILE.match(path.name)
    for place, value in (values or _json_values(path, before, "data", "results", "memories")[0]).items():
        yield attempt(place, _from_mem0, value, named and named[1])


def _from_mem0(place: str, value: object, project: str | None) -> ForeignRecord:
    memory = _fields_of(value)
    text, categories = _text_of(memory, "memory"), memory.get("categories")
    keys = keys_from(
        # mem0 forgets nothing by age, so only what belonged to one run is left to fade.
        tier="episodic" if memory.get("run_id") and memory.get("created_at") else "semantic",
        expires_at=memory.get("expiration_date"),
        **_chosen(memory, "created_at", "updated_at"),
    )
    theirs = {"tags": texts(categories) if type(categories) is str else categories}
    theirs |= _chosen(
        memory, "user_id", "agent_id", "run_id", "type", "confidence", "branch", "files", "metadata"
    )
    project = str(memory.get("app_id") or "") or project
    return ForeignRecord(place, str(memory.get("id") or text), text, keys, project=project, theirs=theirs)


def engram(path: Path) -> Iterator[SourceItem]:
    """Engram's `memory.db`, or what its `/export` gives. Only the database has tags, reads and FSRS state."""
    file = _file_in(path, "memory.db", "data/memory.db", "engram.db")
    memories: Mapping[str, object]
    if _is_database(file):
        with reading.database(file) as connection:
            stored = reading.rows(connection, "memories")
            memories = {f"{file.name}, memory {row.get('id')}": row for row in stored}
            links = list(reading.rows(connection, "memory_links"))
            is_other = not memories and connection.execute("PRAGMA table_info(observations)").fetchone()
    else:
        memories, export = _json_values(file, read_text(file, reading.MAX_SOURCE_BYTES), "memories")
        links = export["links"] if type(export.get("links")) is list else []
        is_other = any(type(each) is dict and "observations" in each for each in memories.values())
    if is_other:
        raise ValueError(
            "it is from Gentleman-Programming/engram, which keeps `observations`. "
            "mem reads the other Engram, zanfiel/engram, which keeps `memories`"
        )
    kept = (each for each in memories.values() if isinstance(each, dict) and not _is_gone(each))
    ids = {str(each.get("id")): _engram_id(each) for each in kept}
    relations: dict[str, list[tuple[str, str]]] = {}
    for link in links:
        if isinstance(link, dict) and (target := ids.get(str(link.get("target_id")))):
            label = str(link.get("type") or "related")
            relations.setdefault(str(link.get("source_id")), []).append((label, target))
    for place, memory in memories.items():
        yield attempt(place, _from_engram, memory, relations)


def _engram_id(memory: Fields) -> str:
    """Every database numbers its memories from 1."""
    return f"{memory.get('id') or memory.get('content')} {memory.get('created_at')}"


def _is_gone(memory: Fields) -> bool:
    hidden = _is_set(memory.get("is_forgotten")) or _is_set(memory.get("is_archived"))
    return hidden or memory.get("status") == "rejected" or not _is_set(memory.get("is_latest"), usually=True)


def _is_set(flag: object, *, usually: bool = False) -> bool:
    """A tool that has passed the export on may have made text of its numbers."""
    return usually if flag is None else str(flag).lower() not in ("0", "0.0", "false", "")


def _from_engram(place: str, value: object, relations: Mapping[str, list[tuple[str, str]]]) -> SourceItem:
    if _is_gone(memory := _fields_of(value)):
        return None
    text, is_static = _text_of(memory, "content"), _is_set(memory.get("is_static"))
    importance = keys_from(salience=memory.get("importance")).salience
    keys = keys_from(
        tier="semantic" if is_static or not memory.get("created_at") else "episodic",
        pinned=is_static,
        salience=None if importance is None else min(HIGH, max(LOW, importance / _USUAL_IMPORTANCE)),
        expires_at=memory.get("forget_after"),
        **_chosen(memory, "created_at", "updated_at", "access_count", "last_accessed_at"),
        **_chosen(memory, *STATE_KEYS) if memory.get("fsrs_stability") else {},
    )
    theirs = _chosen(memory, "tags", "category", "source", "session_id")
    with suppress(TypeError, ValueError, RecursionError):
        theirs["tags"] = json.loads(theirs["tags"])
    links = relations.get(str(memory.get("id")), ())
    return ForeignRecord(place, _engram_id(memory), text, keys, theirs=theirs, relations=links)


# Reading JSON.


def _json_values(file: Path, text: str, *wrappers: str) -> tuple[dict[str, object], Fields]:
    """The values of a list or of JSON lines, by place, and the object whose key in `wrappers` held the list.

    A line that is not JSON has the error as its value.
    """
    whole = _json(text)
    outer = whole if isinstance(whole, dict) else {}
    for key in wrappers:
        if isinstance(whole, dict):
            whole = whole.get(key, whole)
    if isinstance(whole, list):
        check_count(len(whole))
        return {f"{file.name}, record {number}": value for number, value in enumerate(whole, 1)}, outer
    if isinstance(whole, dict):
        return {file.name: whole}, {}
    if text.lstrip().partition("\n")[0].strip() in ("{", "[") or text.lstrip().startswith("["):
        raise ValueError(f"it {whole}")
    check_count(text.count("\n"))
    lines = enumerate(text.split("\n"), 1)
    return {f"{file.name}:{number}": _json(line) for number, line in lines if line.strip()}, {}


def _json(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}" if "\n" in text else f"column {error.colno}"
        return ValueError(f"is not valid JSON ({error.msg}: {where})")
    except (ValueError, RecursionError):
        return ValueError("is nested too deeply, or has a number that is too long")


def _fields_of(value: object) -> Fields:
    if isinstance(value, ValueError):  # see `_json_values`
        raise value
    if not isinstance(value, dict):
        raise ValueError("is not a JSON object")
    return value


def _text_of(fields: Fields, name: str) -> str:
    if type(text := fields.get(name)) is not str or not text.strip():
        raise ValueError(f"has no text in `{name}`")
    return text


def _chosen(fields: Fields, *names: str) -> dict[str, Any]:
    return {name: fields.get(name) for name in names}


def _file_in(path: Path, *names: str) -> Path:
    """The file that is given, or the usual one in the folder that is given."""
    return next((path / name for name in names if (path / name).is_file()), path)


def _is_database(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(16) == b"SQLite format 3\0"
