"""The page that a record becomes.

Values are written as JSON, which is YAML too: YAML's own dumper would take longer than all the rest.
"""

import json
import re
from collections.abc import Mapping

from ...domain.page import MAX_PAGE_BYTES, Keys
from ...domain.paths import well_formed
from ..document import Document
from ..header import OURS
from ..values import format_value

_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NAME = re.compile(r"[A-Za-z]\w{0,80}", re.ASCII)
_as_json = json.JSONEncoder(ensure_ascii=False, default=str, skipkeys=True).encode


def clean(text: str) -> str:
    """Raises ValueError for text that was not UTF-8. Half an emoji, as JavaScript leaves it, becomes `?`."""
    if not text.isascii():
        if _STRAY_BYTE.search(text):
            raise ValueError("is not UTF-8; save it as UTF-8")
        text = well_formed(text)
    return text.replace("\0", "").replace("\r\n", "\n")


def header_lines(theirs: Mapping[str, object]) -> str:
    """Without the empty keys, and any that mem would take for its own."""
    lines = ""
    for key, value in theirs.items():
        if value not in (None, "", [], {}) and (name := str(key)).lower().strip() not in OURS:
            lines += f"{name if _NAME.fullmatch(name) else _as_json(name)}: {_as_json(value)}\n"
    return _NOT_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", clean(lines))


def page_bytes(header: str, keys: Keys, body: str) -> bytes:
    """With the hash of its text. Raises ValueError for a page that could not be read back."""
    lines = (
        f"{key}: {format_value(key, value)}\n" for key, value in keys._asdict().items() if value is not None
    )
    top, rest = f"---\n{header}{''.join(lines)}", f"---\n\n{body}\n" if body else "---\n"
    digest = Document(top + rest).digest
    data = f"{top}content_hash: {format_value('content_hash', digest)}\n{rest}".encode()
    if len(data) > MAX_PAGE_BYTES - 4096:  # with room for the keys that come later
        raise ValueError("the page would be over the limit of 16 MiB")
    return data
