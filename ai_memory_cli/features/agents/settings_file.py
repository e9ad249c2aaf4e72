"""One of a client's settings files, in JSON or TOML. Only what is changed in `values` changes in it."""

import glob
import json
import os
import shutil
import tempfile
import tomllib
from contextlib import suppress
from typing import Any

from ...core.values.errors import MemError
from . import json_text
from .clients import GRACE, GRACE_LINE, SERVER, TOML_SERVERS

_MAX_BYTES = 256 * 2**20  # Claude Code keeps its history in the same file
_BOM = "\ufeff"
_COPY = ".mem-unfinished-"  # between the file's name and a random end, in the name of its new copy


class ClientSettingsError(MemError):
    code = "client-settings"

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path} was left alone: {cause}.")
        self.path, self.cause = path, cause


class SettingsFile:
    def __init__(self, path: str, *, comments: bool) -> None:
        """`comments` says whether the client allows them in JSON."""
        self.path, self.data, self.comments = path, _read(path), comments
        try:
            text = self.data.decode()
            self.text = text.removeprefix(_BOM)
            self.bom = text[: len(text) - len(self.text)]
            self.values, self.before = self._parsed(), self._parsed()
        except (ValueError, RecursionError) as error:
            form = "TOML" if path.endswith(".toml") else "JSON" if comments else "JSON without comments"
            raise ClientSettingsError(path, f"it is not {form}, in UTF-8 ({error})") from None
        if not isinstance(self.values, dict):
            raise ClientSettingsError(path, "it holds no JSON object")

    def _parsed(self) -> Any:
        if self.path.endswith(".toml"):
            return tomllib.loads(self.text)
        text = json_text.blanked(self.text) if self.comments else self.text
        return json.loads(text if self.text.strip() else "{}", object_pairs_hook=_once_each)

    def table(self, key: str) -> dict[str, Any]:
        """A table that is not there is not made."""
        if not isinstance(table := self.values.get(key, {}), dict):
            raise ClientSettingsError(self.path, f"its `{key}` is not a table of names")
        return table

    @property
    def changed(self) -> bool:
        return bool(self.values != self.before)

    def clear_copies(self) -> None:
        """Remove what a killed `save` left behind. Like the settings, it may hold keys."""
        for copy in glob.glob(f"{glob.escape(os.path.realpath(self.path))}{_COPY}*"):
            with suppress(OSError):
                os.unlink(copy)

    def save(self) -> None:
        """In one rename. A symlink, as into a repository of dotfiles, stays one."""
        rewritten = _rewritten_toml if self.path.endswith(".toml") else json_text.rewritten
        if (text := rewritten(self.text, self.values)) is None:
            raise ClientSettingsError(self.path, "mem's entries cannot be changed without changing more")
        folder, name = os.path.split(target := os.path.realpath(self.path))
        try:
            os.makedirs(folder, exist_ok=True)
            descriptor, temporary = tempfile.mkstemp(prefix=name + _COPY, dir=folder)
            try:
                with open(descriptor, "wb") as file:
                    file.write((self.bom + text).encode())
                    file.flush()
                    os.fsync(descriptor)
                with suppress(FileNotFoundError):
                    shutil.copymode(target, temporary)
                if _read(self.path) != self.data:
                    raise ClientSettingsError(self.path, "the client has just changed it; try again")
                os.replace(temporary, target)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(temporary)
        except OSError as error:
            raise ClientSettingsError(self.path, f"it cannot be written ({error.strerror})") from None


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
    """Writing the file again would lose one of a key's two values."""
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("a key comes twice in one object")
    return values


def _rewritten_toml(text: str, new: dict[str, Any]) -> str | None:
    """With mem's server as it is in `new`. None unless the result reads back as `new`.

    A table at the end comes first: beside dotted keys or scattered tables, tomlkit misplaces a new one.
    """
    import tomlkit

    is_crlf = 0 < text.count("\n") == text.count("\r\n")
    text = text.replace("\r\n", "\n") if is_crlf else text
    if GRACE not in new:
        text = text.replace(f"{GRACE_LINE}\n", "")
    elif GRACE not in tomllib.loads(text):  # a key of no table must come first, after any `#:schema` line
        at = text.find("\n") + 1 if text.startswith("#:") else 0
        text = f"{text[:at]}{GRACE_LINE}\n{text[at:]}"
    before, after = (values.get(TOML_SERVERS, {}).get(SERVER) for values in (tomllib.loads(text), new))

    def table(entry: Any) -> str:
        return "\n" * bool(text) + tomlkit.dumps({TOML_SERVERS: {SERVER: entry}}) if entry else ""

    def at_the_end() -> str:
        return text.replace(table(before), table(after)) if before else text + table(after)

    def in_place() -> str:
        document: Any = tomlkit.parse(text)
        if before and after:
            document[TOML_SERVERS][SERVER].update({k: v for k, v in after.items() if v != before.get(k)})
        elif after:
            document[TOML_SERVERS][SERVER] = after
        else:
            del document[TOML_SERVERS][SERVER]
        return tomlkit.dumps(document)

    for edit in (at_the_end, in_place):
        with suppress(ValueError, KeyError):
            if {TOML_SERVERS: {}} | tomllib.loads(edited := edit()) == {TOML_SERVERS: {}} | new:
                return edited.replace("\n", "\r\n") if is_crlf else edited
    return None
