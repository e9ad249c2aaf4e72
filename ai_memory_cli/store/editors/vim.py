"""The viminfo file, which vim writes as it exits: when each file was last marked, jumped from or left."""

import os
import re

from .record import EditorFile, EditorRecord, home, xdg_folder

_MARK = rb'(?m)^\|4,\d+,\d+,\d+,(\d{1,12}),"((?:[^"\\\n]|\\.)*+)"'
_LAST_USED = rb"(?m)^> (?:\x16\d+\n<)?(.+)\n\t\*\t(\d{1,12})\t"  # a long name is on a line of its own
_WRAP = rb"(?:>\d++)?\n\|<"


def sources() -> list[EditorFile]:
    files = [f"{home()}/{name}" for name in (".viminfo", "_viminfo", ".vim/viminfo")]
    files.append(f"{xdg_folder('XDG_STATE_HOME', '.local/state')}/vim/viminfo")
    return [EditorFile("vim", file, home(), _viminfo) for file in files]


def _viminfo(data: bytes) -> EditorRecord:
    data = re.sub(_WRAP, b"", data.replace(b"\r\n", b"\n"))
    times = [(int(at), re.sub(rb"\\(.)", rb"\1", name)) for at, name in set(re.findall(_MARK, data))]
    times += [(int(at), name) for name, at in re.findall(_LAST_USED, data)]
    if not times:
        raise ValueError("no marks")
    latest = {name.decode("utf-8", "replace"): at for at, name in sorted(times)}
    return EditorRecord(
        opened={name.removeprefix("~/").removeprefix(f"~{os.sep}"): at for name, at in latest.items()}
    )
