"""The shada file, which Neovim writes as it exits: MessagePack entries of kind, time, length and data."""

import os

from .record import EditorFile, EditorRecord, home, xdg_folder

_PLACES = (7, 8, 10, 11)  # a global mark, a jump, a local mark, a change: see `:help shada-format`


def sources() -> list[EditorFile]:
    name = os.environ.get("NVIM_APPNAME") or "nvim"
    folders = [
        f"{xdg_folder('XDG_STATE_HOME', '.local/state')}/{name}",
        f"{xdg_folder('XDG_DATA_HOME', '.local/share')}/{name}",  # before Neovim 0.8
    ]
    if os.name == "nt":
        folders = [
            f"{xdg_folder(v, 'AppData/Local')}/{name}-data" for v in ("XDG_STATE_HOME", "LOCALAPPDATA")
        ]
    return [
        EditorFile("neovim", f"{folder}/shada/main.shada", home(), _shada)
        for folder in dict.fromkeys(folders)
    ]


def _shada(data: bytes) -> EditorRecord:
    import msgpack

    opened: dict[str, int] = {}
    entries = msgpack.Unpacker(raw=True, strict_map_key=False, max_buffer_size=len(data))
    entries.feed(data)
    try:
        while entries.tell() < len(data):
            kind, at, _ = entries.unpack(), entries.unpack(), entries.unpack()
            if kind not in _PLACES:
                entries.skip()
                continue
            name = entries.unpack()[b"f"].decode("utf-8", "replace")
            opened[name] = max(int(at), opened.get(name, 0))
    except (msgpack.UnpackException, TypeError, LookupError, AttributeError, OverflowError):
        raise ValueError("not a whole shada file") from None
    if not opened:
        raise ValueError("no marks")
    return EditorRecord(opened=opened)
