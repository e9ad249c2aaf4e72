"""Engram's `memory.db`, or what its `/export` gives. Only the database has tags, reads and FSRS state."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ...core.scores.events import HIGH, LOW
from ...core.scores.fsrs import STATE_KEYS
from . import reading
from .reading import Fields, ForeignRecord, Found, attempt, chosen, fields_of, keys_from, text_of

_USUAL_IMPORTANCE = 5


def records(path: Path) -> Iterator[Found]:
    file = reading.file_in(path, "memory.db", "data/memory.db", "engram.db")
    memories: Mapping[str, object]
    if reading.is_database(file):
        with reading.database(file) as connection:
            stored = reading.rows(connection, "memories")
            memories = {f"{file.name}, memory {row.get('id')}": row for row in stored}
            links = list(reading.rows(connection, "memory_links"))
            is_other = not memories and connection.execute("PRAGMA table_info(observations)").fetchone()
    else:
        memories, export = reading.json_values(file, reading.read_text(file), "memories")
        links = export["links"] if type(export.get("links")) is list else []
        is_other = any(type(each) is dict and "observations" in each for each in memories.values())
    if is_other:
        raise ValueError(
            "it is from Gentleman-Programming/engram, which keeps `observations`. "
            "mem reads the other Engram, zanfiel/engram, which keeps `memories`"
        )
    ids = {str(m.get("id")): _id(m) for m in memories.values() if isinstance(m, dict) and not _is_gone(m)}
    relations: dict[str, list[tuple[str, str]]] = {}
    for link in links:
        if isinstance(link, dict) and (target := ids.get(str(link.get("target_id")))):
            label = str(link.get("type") or "related")
            relations.setdefault(str(link.get("source_id")), []).append((label, target))
    for place, memory in memories.items():
        yield attempt(place, _record, memory, relations)


def _id(memory: Fields) -> str:
    """Every database numbers its memories from 1."""
    return f"{memory.get('id') or memory.get('content')} {memory.get('created_at')}"


def _is_gone(memory: Fields) -> bool:
    hidden = _is(memory.get("is_forgotten")) or _is(memory.get("is_archived"))
    return hidden or memory.get("status") == "rejected" or not _is(memory.get("is_latest"), usually=True)


def _is(flag: object, *, usually: bool = False) -> bool:
    """A tool that has passed the export on may have made text of its numbers."""
    return usually if flag is None else str(flag).lower() not in ("0", "0.0", "false", "")


def _record(place: str, value: object, relations: Mapping[str, list[tuple[str, str]]]) -> Found:
    if _is_gone(memory := fields_of(value)):
        return None
    text, is_static = text_of(memory, "content"), _is(memory.get("is_static"))
    importance = keys_from(salience=memory.get("importance")).salience
    keys = keys_from(
        tier="semantic" if is_static or not memory.get("created_at") else "episodic",
        pinned=is_static,
        salience=None if importance is None else min(HIGH, max(LOW, importance / _USUAL_IMPORTANCE)),
        expires_at=memory.get("forget_after"),
        **chosen(memory, "created_at", "updated_at", "access_count", "last_accessed_at"),
        **chosen(memory, *STATE_KEYS) if memory.get("fsrs_stability") else {},
    )
    theirs = chosen(memory, "tags", "category", "source", "session_id")
    with suppress(TypeError, ValueError, RecursionError):
        theirs["tags"] = json.loads(theirs["tags"])
    links = relations.get(str(memory.get("id")), ())
    return ForeignRecord(place, _id(memory), text, keys, theirs=theirs, relations=links)
