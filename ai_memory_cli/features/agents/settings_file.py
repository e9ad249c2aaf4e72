"""One of a client's settings files. An entry is put in or taken out, and every other byte stays."""

import glob
import json
import os
import re
import shutil
import tempfile
import tomllib
from contextlib import suppress
from typing import Any, NamedTuple

from ...core.values.errors import MemError

Place = tuple[str | int, ...]  # the keys and indexes that lead to a value

_MAX_BYTES = 256 * 2**20  # Claude Code keeps its history in the same file
_BOM = "\ufeff"
_COPY = ".mem-unfinished-"  # between the file's name and a random end, in the name of its new copy
# All up to the next comment, and that comment. A slash within a string starts none.
_COMMENT = re.compile(r'(?s)((?:[^"/]++|"(?:[^"\\]++|\\.)*+"?)*+)(//[^\r\n]*|/\*.*?(?:\*/|\Z)|)')
_TOKEN = re.compile(r"[^\s:,]")
# Codex waits one second for its servers, then begins without their tools. On a slow machine mem needs more.
_GRACE = "mcp_optional_startup_grace_ms"
_GRACE_LINE = f"{_GRACE} = 5000  # added by `mem connect`\n"


class ClientSettingsError(MemError):
    code = "client-settings"

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path} was left alone: {cause}.")
        self.path, self.cause = path, cause


class SettingsFile:
    """In JSON. Until `save`, only its `text` changes."""

    def __init__(self, path: str, *, has_comments: bool = False) -> None:
        self.path, self.has_comments, self._data = path, has_comments, _read(path)
        try:
            text = self._data.decode()
            self._bom = _BOM if text.startswith(_BOM) else ""
            self._newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
            self.text = self.before = text.removeprefix(_BOM).replace(self._newline, "\n")
            self.values = self.parse(self.text)
        except (ValueError, RecursionError) as error:
            form = "TOML" if path.endswith(".toml") else "JSON" if has_comments else "JSON without comments"
            raise ClientSettingsError(path, f"it is not {form}, in UTF-8 ({error})") from None
        if not isinstance(self.values, dict):
            raise ClientSettingsError(path, "it holds no JSON object")

    def parse(self, text: str) -> Any:
        blank = blanked(text) if self.has_comments else text
        return json.loads(blank, object_pairs_hook=_once_each) if text.strip() else {}

    def table(self, key: str) -> dict[str, Any]:
        """A table that is not there is not made."""
        if not isinstance(table := self.values.get(key, {}), dict):
            raise ClientSettingsError(self.path, f"its `{key}` is not a table of names")
        return table

    def at(self, place: Place) -> Any:
        """None if nothing is there."""
        with suppress(LookupError, TypeError):
            return self.at(place[:-1])[place[-1]] if place else self.values
        return None

    def put(self, place: Place, value: object) -> None:
        """The tables and lists that lead to it are made."""
        if self.at(place) != value:
            self.edit(with_value(self.text, place, value))

    def delete(self, place: Place) -> None:
        """A table or list that this empties goes too."""
        while len(place) > 1 and len(self.at(place[:-1])) == 1:
            place = place[:-1]
        self.edit(without_value(self.text, place))

    def edit(self, text: str) -> None:
        self.text, self.values = text, self.parse(text)

    def save(self) -> None:
        """In one rename, if it has changed. A symlink, as into a repository of dotfiles, stays one."""
        folder, name = os.path.split(target := os.path.realpath(self.path))
        try:
            if self.text != self.before:
                os.makedirs(folder, exist_ok=True)
                with tempfile.NamedTemporaryFile(prefix=name + _COPY, dir=folder, delete=False) as copy:
                    copy.write((self._bom + self.text.replace("\n", self._newline)).encode())
                    copy.flush()
                    os.fsync(copy.fileno())
                with suppress(FileNotFoundError):
                    shutil.copymode(target, copy.name)
                if _read(self.path) != self._data:
                    raise ClientSettingsError(self.path, "the client has just changed it; try again")
                os.replace(copy.name, target)
        except OSError as error:
            raise ClientSettingsError(self.path, f"it cannot be written ({error.strerror})") from None
        finally:  # the copies of a killed run too. Like the settings, they may hold keys
            for left in glob.glob(f"{glob.escape(target)}{_COPY}*"):
                with suppress(OSError):
                    os.unlink(left)


class CodexFile(SettingsFile):
    """In TOML. Only a server is put in or taken out, and with it the time that Codex gives it to start."""

    def parse(self, text: str) -> Any:
        return tomllib.loads(text)

    def put(self, place: Place, value: object) -> None:
        if _GRACE not in self.values:  # a key of no table must come first, after any `#:schema` line
            at = self.text.find("\n") + 1 if self.text.startswith("#:") else 0
            self.edit(self.text[:at] + _GRACE_LINE + self.text[at:])
        if self.at(place) != value:
            self._set_server(place, value)

    def delete(self, place: Place) -> None:
        self.edit(self.text.replace(_GRACE_LINE, ""))
        self._set_server(place, None)

    def _set_server(self, place: Place, new: Any) -> None:
        """First try a table at the end: beside dotted keys or scattered tables, tomlkit misplaces it."""
        import tomlkit

        (key, name), old = map(str, place), self.at(place)
        others = {each: entry for each, entry in self.table(key).items() if each != name}
        wanted = self.values | {key: others | {name: new} if new else others}

        def at_the_end() -> str:
            before, after = ("\n" + tomlkit.dumps({key: {name: each}}) if each else "" for each in (old, new))
            return self.text.replace(before, after) if old else self.text + after

        def in_place() -> str:
            document: Any = tomlkit.parse(self.text)
            if old and new:
                document[key][name].update({k: v for k, v in new.items() if v != old.get(k)})
            elif new:
                document[key][name] = new
            else:
                del document[key][name]
            return tomlkit.dumps(document)

        for edit in (at_the_end, in_place):
            with suppress(ValueError, KeyError):
                if {key: {}} | self.parse(text := edit()) == wanted:
                    return self.edit(text)
        raise ClientSettingsError(self.path, "mem's entries cannot be changed without changing more")


def _read(path: str) -> bytes:
    try:
        if os.path.getsize(path) > _MAX_BYTES:
            raise ClientSettingsError(path, "it is over the limit of 256 MiB")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise ClientSettingsError(path, f"it cannot be read ({error.strerror})") from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """mem could not tell which of a key's two values the client uses."""
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key comes twice in one object")
    return values


# Editing the text of a JSON object.


class _Span(NamedTuple):
    start: int  # of its key, if it has one
    value: int
    end: int


def blanked(text: str) -> str:
    """With spaces in the place of comments, so that each value stays where it is."""
    return _COMMENT.sub(lambda found: found[1] + re.sub(".", " ", found[2]), text)


def with_value(text: str, place: Place, value: object) -> str:
    """It comes last in its object or list, after any comments there."""
    blank = blanked(text := text if text.strip() else "{}\n")
    depth, outer, items = _walk(blank, place)
    if place[depth] in items:
        return with_value(without_value(text, place), place, value)
    for key in reversed(place[depth + 1 :]):
        value = {key: value} if isinstance(key, str) else [value]
    indent = _indent(blank)
    name = f"{json.dumps(place[depth])}: " if isinstance(place[depth], str) else ""
    lines = f"\n{name}{json.dumps(value, indent=indent)}".replace("\n", "\n" + indent * (depth + 1))
    at = len(text[: outer.end - 1].rstrip())
    if not items:
        margin = "\n" + indent * depth if at == outer.end - 1 else ""  # `{}` gets its bracket on a new line
        return text[:at] + lines + margin + text[at:]
    comma = max(item.end for item in items.values())
    return f"{text[:comma]},{text[comma:at]}{lines}{text[at:]}"


def without_value(text: str, place: Place) -> str:
    """The comments inside it stay."""
    _, outer, items = _walk(blank := blanked(text), place)
    start, _, end = items[place[-1]]
    before, after, margin = text[:start].rstrip(), text[end:], "\n" + _indent(blank) * len(place)
    if (comma := blank.find(",", end, outer.end)) >= 0:
        after = text[end:comma] + text[comma + 1 :]
    elif (comma := blank.rfind(",", outer.value, start)) >= 0:
        before = before[:comma] + before[comma + 1 :]
    before += "".join(margin + comment for _, comment in _COMMENT.findall(text[start:end]) if comment)
    if blanked(f"{before}.").endswith(" ") and not after.startswith("\n"):  # a `//` would take in the rest
        return before + margin + after
    return before + (after.lstrip() if before[-1] + after.lstrip()[0] in ("{}", "[]") else after)


def _walk(blank: str, place: Place) -> tuple[int, _Span, dict[str | int, _Span]]:
    """The innermost object or list that is there on the way to a place: its depth, itself and its items."""
    depth, outer = 0, _Span(0, blank.index("{"), blank.rindex("}") + 1)
    while place[depth] in (items := _items(blank, outer)) and depth < len(place) - 1:
        depth, outer = depth + 1, items[place[depth]]
    return depth, outer, items


def _items(blank: str, outer: _Span) -> dict[str | int, _Span]:
    def token(at: int) -> int:
        return found.start() if (found := _TOKEN.search(blank, at)) else at

    items: dict[str | int, _Span] = {}
    end, decode = outer.value + 1, json.JSONDecoder().raw_decode
    while (start := token(end)) < outer.end - 1:
        key, end = decode(blank, start) if blank[outer.value] == "{" else (len(items), start)
        end = decode(blank, value := token(end))[1]
        items[key] = _Span(start, value, end)
    return items


def _indent(blank: str) -> str:
    """That of the first key, if it starts a line."""
    return found[1] if (found := re.match(r'\s*+\{\s*\n([ \t]+)"', blank)) else "  "
