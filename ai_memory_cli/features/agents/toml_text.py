"""Writing mem's server into Codex's TOML, so that nothing else in it changes."""

import tomllib
from contextlib import suppress
from typing import Any

from .clients import SERVER, TOML_SERVERS


def rewritten(text: str, new: dict[str, Any]) -> str | None:
    """None unless the result reads back as `new`.

    A table at the end comes first: beside dotted keys or scattered tables, tomlkit misplaces a new one.
    """
    import tomlkit

    is_crlf = 0 < text.count("\n") == text.count("\r\n")
    text = text.replace("\r\n", "\n") if is_crlf else text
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
