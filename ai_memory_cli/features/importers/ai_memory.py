"""ai-memory's data folder, one project's folder, or the archive that its `export-okf` makes.

The text is in `wiki/<workspace>/<project>/`. Reads, salience and what was evicted are in `db/memory.sqlite`.
"""

import re
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...core.values.page import GLOBAL
from ...core.values.paths import is_markdown
from ...core.values.times import iso, to_datetime
from . import reading
from .reading import Fields, ForeignRecord, SourceItem, attempt, keys_from

_DATABASE = "db/memory.sqlite"
_NO_MEMORY = re.compile(r"(?:index|log|log-\d{4}-\d\d)\.md|(?:.*/)?_meta\.md|_(?:pending|lint)/.*")
_OTHER_PROJECT = re.compile(r"\[\[([\w.-]{1,100}):(?=[\w/ .-]{1,200}\.md)")


class _TheirProject(NamedTuple):
    id: str
    folder: str  # in the vault
    name: str | None  # its pages' `project`


def records(path: Path) -> Iterator[SourceItem]:
    if path.is_file() and path.name != "memory.sqlite":
        yield from _archive(path)
        return
    data = next((each for each in (path, *path.parents[:3]) if (each / _DATABASE).is_file()), path)
    path = data if path.is_file() or path.name == "db" else path
    known, pages = _database(data / _DATABASE)
    wiki = path / "wiki" if (path / "wiki").is_dir() else path
    below = [each for depth in ("*/*", "*") for each in sorted(wiki.glob(depth)) if _is_project(each)]
    folders = {
        each.name.replace("-", ""): each for each in below or ([] if path == data and pages else [wiki])
    }
    taken: set[str] = set()
    for key in folders | pages if path == data else folders:
        folder, stored = folders.get(key), pages.get(key, {})
        project = _project(key, known.get(key) or _manifest(folder), folder.name if folder else key, taken)
        files = {file: folder / file for file in reading.markdown_in(folder)} if folder else {}
        for page in files | stored:
            if not _NO_MEMORY.fullmatch(page):
                place = f"{project.folder}/{page}"
                yield attempt(place, _record, project, page, files.get(page), stored.get(page, {}))


def _is_project(folder: Path) -> bool:
    """Workspaces and projects are both named by UUIDs, and only a workspace has more of them inside."""
    uuid = "????????-????-????-????-????????????"
    return folder.is_dir() and folder.match(uuid) and not any(map(Path.is_dir, folder.glob(uuid)))


def _database(file: Path) -> tuple[dict[str, Fields], dict[str, dict[str, Fields]]]:
    """The projects, and each one's pages by path."""
    if not file.is_file():
        return {}, {}
    with reading.database(file) as connection:
        readers: dict[object, list[str]] = {}
        for row in reading.rows(connection, "page_access"):
            readers.setdefault(row.get("page_id"), []).append(str(row.get("actor")))
        pages: dict[str, dict[str, Fields]] = {}
        for row in reading.rows(connection, "pages"):
            stored, path = pages.setdefault(_hex(row.get("project_id")), {}), str(row.get("path"))
            if row.get("is_latest") and not row.get("superseded_at"):
                stored[path] = row | {"readers": readers.get(row.get("id"))}
            else:
                stored.setdefault(path, {"is_gone": True})
        return {_hex(row.get("id")): row for row in reading.rows(connection, "projects")}, pages


def _hex(uuid: object) -> str:
    return uuid.hex() if type(uuid) is bytes else str(uuid).replace("-", "")


def _manifest(folder: Path | None) -> Fields:
    with suppress(OSError, ValueError):
        return reading.front_matter(reading.read_text(folder / "_meta.md"))[0] if folder else {}
    return {}


def _project(key: str, fields: Fields, fallback: str, taken: set[str]) -> _TheirProject:
    name = str(fields.get("name") or fields.get("project") or fallback)
    folder = f"{name}-{key[-8:]}" if name in taken else name
    taken.add(name)
    own = GLOBAL if name == "_global" else reading.project_at(fields.get("repo_path"), name)
    return _TheirProject(key, folder, own)


def _archive(file: Path) -> Iterator[SourceItem]:
    name = re.sub(r"(-bundle)?\.(tar\.gz|tgz|tar)$", "", file.name)
    project, size = _TheirProject(name, name, name), 0
    try:
        with tarfile.open(file, "r|*") as archive:
            for member in archive:
                if (size := size + member.size + tarfile.BLOCKSIZE) > reading.MAX_SOURCE_BYTES:
                    raise ValueError("it unpacks to over the limit of 256 MiB")
                page = member.name.removeprefix("./")
                opened = archive.extractfile(member) if member.isfile() else None
                if opened and is_markdown(page) and not _NO_MEMORY.fullmatch(page):
                    yield attempt(f"{name}/{page}", _record, project, page, opened.read(), {})
    except tarfile.TarError:
        raise ValueError("it is neither a folder nor a whole tar.gz archive") from None


def _record(
    place: str, project: _TheirProject, page: str, file: Path | bytes | None, row: Fields
) -> SourceItem:
    if row.get("is_gone"):
        return None
    if file is None:
        text = f"---\n{row.get('frontmatter_json') or ''}\n---\n{row.get('body') or ''}"
    else:
        text = reading.read_text(file) if isinstance(file, Path) else reading.decode(file)
    fields, text = reading.front_matter(text)
    generated = fields["generated"] if isinstance(fields.get("generated"), dict) else {}
    created = _time(row.get("created_at")) or fields.get("created_at")
    updated = _time(row.get("updated_at")) or generated.get("at") or fields.get("updated_at") or created
    tier = row.get("tier") or fields.get("tier")
    keys = keys_from(
        tier=tier or ("episodic" if updated and page.startswith("sessions/") else "semantic"),
        salience=1.0 if row.get("salience") is None else row["salience"],  # for every tier there
        pinned=page.startswith("_slots/") or row.get("pinned") or fields.get("pinned"),
        created_at=created,
        updated_at=updated,
        expires_at=_time(row.get("expires_at")) or fields.get("expires_at") or fields.get("stale_after"),
        access_count=row.get("access_count"),
        last_accessed_at=_time(row.get("last_accessed_at")),
        accessed_by=row.get("readers"),
    )
    # In mem, `sources` are the pages that a lesson was drawn from.
    theirs = {"provenance" if key == "sources" else key: value for key, value in fields.items()}
    title = str(fields.get("title") or row.get("title") or "")
    text = _OTHER_PROJECT.sub(r"[[\1/", text)
    return ForeignRecord(place, f"{project.id}/{page}", text, keys, title, place, project.name, theirs)


def _time(microseconds: Any) -> object:
    with suppress(TypeError, OverflowError):
        return iso(to_datetime(microseconds // 10**6))
    return microseconds
