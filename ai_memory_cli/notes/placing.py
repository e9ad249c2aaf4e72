"""Where new text goes in a page: under a heading, or else at its end, but above a plug-in's data."""

import re
from contextlib import suppress
from typing import Any

from ..core.pages.header import Header, locate
from ..core.values.errors import PageError, UnreadableError
from ..core.values.page import MAX_PARSED

LINE_END = r"\r\n?|\n"
_ITEM = r"[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]"
# What must end a file: a Kanban board's archive and settings, or an Excalidraw drawing's data.
_KANBAN_END = r"(?m)^(?:\*\*\*\s++## Archive\s|%% kanban:settings)"
_DRAWING_END = r"(?m)^(?:%%\s++)?# (?:Excalidraw Data|Text Elements)\s"


def header_of(text: str) -> Header:
    with suppress(UnreadableError):
        return locate(text)
    return Header()


def placed(path: str, text: str, entry: str, under: str, *, outline: bool) -> tuple[str, str, str]:
    """The page up to the entry, the entry, and the rest. They have the page's own line ends.

    A heading that the page lacks is added. `outline` is for Logseq, where each entry is a bullet.
    """
    header = header_of(text)
    keys, end = text[: header.body], len(text)
    is_board = "kanban-plugin" in keys or "%% kanban:settings" in text
    if is_board or "excalidraw-plugin" in keys:
        data = re.search(_KANBAN_END if is_board else _DRAWING_END, text)
        end = data.start() if data else end
    if (outline and not entry.startswith("- ")) or (is_board and not re.match(_ITEM, entry)):
        entry = ("- " if outline else "- [ ] ") + entry.replace("\n", "\n  ")  # a board drops all but cards
    above = ""
    if name := " ".join(re.sub(r"^#++\s", "", under).split()):
        if end > MAX_PARSED:
            raise PageError(path, "a heading is not looked for in a page of over a million characters")
        if section := _section(text[header.body : end], name):
            end, indent = header.body + section[0], section[1]
        else:
            above = "- " * outline + (" ".join(under.split()) if re.match(r"#+\s", under) else f"## {name}")
            indent = "\t" * outline
        entry = indent + entry.replace("\n", f"\n{indent}")
    newline = found[0] if (found := re.search(LINE_END, text)) else "\n"
    before, after = text[:end], text[end:]
    if after:  # the blank lines stay above what follows
        filled = len(before.rstrip())
        line_end = re.compile(LINE_END).search(before, filled)
        end = line_end.end() if filled and line_end else filled
        before, after = text[:end], text[end:]
    if above:
        before += (_gap(before, above) + above).replace("\n", newline)
    before += _gap(before, entry).replace("\n", newline)
    below = "\n" if after and not outline and not re.match(r"[ \t]*[\r\n]", after) else ""
    return before, f"{entry}\n".replace("\n", newline), below.replace("\n", newline) + after


def _gap(before: str, entry: str) -> str:
    """A list item joins the list above it, and anything else starts a paragraph."""
    text = re.sub(LINE_END, "\n", before)
    if not (kept := text.rstrip()):  # the entry must not pass for front matter
        return "---\n---\n" if entry.lstrip().startswith("---") else ""
    last = kept.rpartition("\n")[2]
    goes_on = re.match(_ITEM, entry) and re.match(rf"{_ITEM}|[ \t]", f"{last} ")
    return "\n" * ((1 if goes_on else 2) - text.count("\n", len(kept)))


def _section(body: str, name: str) -> tuple[int, str] | None:
    """Where the text under this heading ends, and the indent that an entry needs there.

    It ends at the next heading or rule. Under a heading that is a bullet, it ends with that bullet's own.
    """
    import pyromark

    from ..core.values.links import loose

    data = re.sub(r"\r(?!\n)", "\n", body).encode()
    marks: list[tuple[int, str, str]] = []  # where each one's line starts, what leads up to it, and its text
    event: Any
    for event, span in pyromark.events_with_range(data.decode()):
        if event == "Rule" or ("Start" in event and "Heading" in event["Start"]):
            start = data.rfind(b"\n", 0, span["start"]) + 1
            lead = data[start : span["start"]].decode()
            line = "" if event == "Rule" else data[span["start"] : span["end"]].decode().partition("\n")[0]
            if lead.strip() in ("", "-"):  # and not in a quotation
                marks.append((start, lead, line.strip("# \t\r")))
    fitting = [mark for mark in marks if mark[2].casefold() == name.casefold()]
    if not (fitting := fitting or [mark for mark in marks if mark[2] and loose(mark[2]) == loose(name)]):
        return None
    start, lead, _ = fitting[0]
    if not lead.strip():
        end = next((mark[0] for mark in marks if mark[0] > start), len(data))
        return len(data[:end].decode()), ""
    indent = lead.partition("-")[0]
    outdented = re.compile(rb"\n(?=[ \t]{0,%d}\S)" % len(indent)).search(data, start)
    return len(data[: outdented.end() if outdented else None].decode()), f"{indent}\t"
