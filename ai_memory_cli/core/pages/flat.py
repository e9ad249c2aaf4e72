"""A short cut for the plainest front matter, which is nearly all of it.

The YAML parser's events are a third of the cost of indexing a page. These patterns take only lines that
YAML can read in one way alone, and leave any other header to the parser. A property test holds the two to
the same result.
"""

import re

from .header import NULLS, OURS, Value

_W = r"a-z0-9\w"  # the same as `\w`, and quicker: most characters are spared the look at Unicode's tables
_PLAIN = rf"[{_W}][{_W}./+()'?!&,-]*+(?:(?:[ ]++|:)[{_W}./+()'?!&,-]++)*+"
_ITEM = rf"[{_W}][{_W}./-]*+(?:[ ][{_W}./-]++)*+"
_QUOTED = rf"[{_W} .,/:+()\[\]#|?!&-]*+"
_KEY_AND_VALUE = re.compile(
    rf"""(([A-Za-z][{_W}-]{{0,80}}+):(?:\ ({_PLAIN})\n
    | \ ("{_QUOTED}"|'{_QUOTED}'|\[(?:{_ITEM}(?:,\ {_ITEM})*+)?\])\n
    | \n((?:-\ {_ITEM}\n)++|(?:\ \ -\ {_ITEM}\n)*+)))
    | [\s\S]++""",
    re.VERBOSE,
)
_NULL_WORDS = NULLS - {""}


def read_flat(block: str) -> tuple[dict[str, Value], str] | None:
    """The values, and the block without the keys in `OURS`. None if it is not plain."""
    values: dict[str, Value] = {}
    theirs = ""
    for lines, key, plain, wrapped, items in _KEY_AND_VALUE.findall(block):
        if not key or (key := key.lower()) in values or plain in _NULL_WORDS:
            return None
        if key not in OURS:
            theirs += lines
        if plain:
            values[key] = plain
        elif wrapped and wrapped[0] != "[":
            values[key] = wrapped[1:-1]
        elif wrapped or items:
            listed = (
                wrapped[1:-1].split(", ") if wrapped else [item.lstrip()[2:] for item in items.split("\n")]
            )
            values[key] = [item for item in listed if item not in NULLS]
        else:
            values[key] = "" if key == "title" else None
    return values, theirs
