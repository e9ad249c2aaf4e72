"""Keeping a private page out of git while it is in the trash.

Its folder there gets a `.gitignore` that names it. That file ignores itself, because a name can be a secret.
"""

import os
import re
from contextlib import suppress

from ...domain.paths import nfc
from .. import access
from ..system import flush

_OPENING = b"# Written by mem: these pages were private before they were trashed.\n/.gitignore\n"


def list_for(place: str) -> str:
    return f"{place.rpartition('/')[0]}/.gitignore"


def is_foreign(root: str, listing: str) -> bool:
    """Whether the user keeps a file of their own there, which git may well publish."""
    try:
        with open(f"{root}/{listing}", "rb") as file:
            return not _OPENING.startswith(file.read(len(_OPENING))) or os.path.islink(file.name)
    except OSError:
        return os.path.lexists(f"{root}/{listing}")


def add(root: str, place: str) -> None:
    """Before the page arrives."""
    with open(f"{root}/{list_for(place)}", "ab") as file:
        file.write(_OPENING[file.tell() :] + _entry(place))
        file.flush()
        flush(file.fileno())
    access.share(file.name)


def remove(root: str, place: str) -> None:
    """After the page has left. Its name is blanked in place, so the others are never unlisted."""
    listing, entry = list_for(place), _entry(place)
    with suppress(OSError):
        with open(f"{root}/{listing}", "r+b") as file:
            if not (data := file.read()).startswith(_OPENING):
                return
            start = 0
            while (start := data.find(entry, start + 1)) > 0:
                file.seek(start)
                file.write(b"\n" * len(entry))
        if data.count(b"/", len(_OPENING)) == data.count(entry) * entry.count(b"/"):
            os.unlink(file.name)


def _entry(place: str) -> bytes:
    name = re.sub(r"[][*?\\ ]", r"\\\g<0>", place.rpartition("/")[2])
    name = re.sub(r"[\r\n]", "?", name)
    spellings = dict.fromkeys((name, nfc(name)))  # on macOS git sees the composed one
    return os.fsencode("".join(f"\n/{spelling}\n" for spelling in spellings))
