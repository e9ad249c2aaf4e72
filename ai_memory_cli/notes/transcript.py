"""The text of a session's page: a row of entries, each a heading and its quoted lines.

The page is the only record. An entry is added to the text as it stands, so what the user wrote or removed
there stays so.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..core.values.times import to_datetime
from .secrets import PRIVATE, redact, without_spans

ASKED, CHANGED, ANSWERED, SUMMARY = "Asked", "Changed", "Answered", "Summary so far"
# Around what a session is given at its start. Gemini CLI would escape angle brackets.
OPENING, CLOSING = "[mem: memories begin]", "[mem: memories end]"
MAX_CHARS = 48_000  # of a page's entries
MAX_FILES = 50  # in one entry
_LIMITS = {ASKED: 2000, CHANGED: 300, ANSWERED: 3000, SUMMARY: 6000}
_MARGIN = 20_000  # characters kept beyond a limit until secrets are out, so that no cut halves one
_GAP = "*Earlier turns are left out.*\n"

# What clients wrap around tool output and context, and mem's own pack.
_WRAPPED = re.compile(
    r"<(?P<end>/)?(?P<tag>system-reminder|task-notification|hook_context|(?:bash|local-command)-std(?:out|err))"
    r"(?:\s[^<>]{0,200})?>"
    r"|\[mem: memories (?:begin|(?P<last>end))\]",
    re.IGNORECASE,
)
# A pack's opening or one of its parts, repeated without the marks around them.
_ECHO = re.compile(
    r"(?m)^Memories for the project \S+ from the user's mem vault.*\n?"
    r"|^## .{0,400}\.md:\d+(?:, [\w ,-]{1,60})?\)\n(?:[>|].*\n?)+"
)
_COLOUR = "\x1b\\[[0-9;]{0,40}m"
_UNPRINTABLE = re.compile(f"{_COLOUR}|[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ENTRY = re.compile(rf"## ({'|'.join(_LIMITS)}), ([^\n]+)\n\n((?:>[^\n]*\n)+)\s*")


class Entry(NamedTuple):
    kind: str
    text: str  # for CHANGED, one path a line
    when: str = ""

    def markdown(self) -> str:
        lines = "".join(f"> {line}".rstrip() + "\n" for line in self.text.split("\n"))
        return f"## {self.kind}, {self.when}\n\n{lines}"


def entry(kind: str, text: str, at: float) -> Entry | None:
    """What may be kept of an event's text. None if that is nothing."""
    text = without_spans(without_spans(text, PRIVATE), _WRAPPED)
    text = _UNPRINTABLE.sub("", re.sub(r"\r\n?", "\n", text)).strip()
    text = redact(_ECHO.sub("", shortened(text, _LIMITS[kind] + 2 * _MARGIN)).strip()).text
    text = shortened(text, _LIMITS[kind])
    if kind == CHANGED:
        text = text and f"- `{' '.join(text.replace('`', ' ').split())}`"
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    return Entry(kind, text, f"{to_datetime(at):%Y-%m-%d %H:%M} UTC") if text else None


def shortened(text: str, limit: int) -> str:
    """Without its middle: a text states its matter first and its outcome last."""
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[len(text) - limit // 2 :]}"


def parse(body: str) -> list[Entry | str]:
    """A section that the user has added or reshaped stays text."""
    sections: list[Entry | str] = []
    for section in re.split(r"(?m)^(?=## |\*Earlier turns)", body.replace("\r\n", "\n")):
        if found := _ENTRY.fullmatch(section := section.strip("\n") + "\n"):
            sections.append(Entry(found[1], re.sub(r"(?m)^> ?", "", found[3][:-1]), found[2]))
        elif section.strip():
            sections.append(section)
    return sections


def with_entries(body: str, entries: Sequence[Entry]) -> str:
    sections = parse(body)
    before = sections.copy()
    for new in entries:
        _add(sections, new)
    if sections == before:
        return body
    _trim(sections)
    return "".join("\n" + (part if isinstance(part, str) else part.markdown()) for part in sections)


def _add(sections: list[Entry | str], new: Entry) -> None:
    """An event that comes twice counts once, though the same words in a later turn are another event."""
    start = _turn_start(sections, len(sections))
    turn = _entries(sections[start:])
    if new.kind == ASKED:
        is_open = all(old.kind != ANSWERED for old in turn)
        if not (is_open and turn and (turn[0].kind, turn[0].text) == (ASKED, new.text)):
            sections.append(new)
    elif new.kind == CHANGED and (listed := next((old for old in turn if old.kind == CHANGED), None)):
        files = listed.text.split("\n")
        if new.text not in files and len(files) < MAX_FILES:
            sections[sections.index(listed, start)] = listed._replace(text=f"{listed.text}\n{new.text}")
    elif _said([new]).isdisjoint(_said(turn)):
        sections.append(new)
        earlier = _entries(sections[_turn_start(sections, start) : start])
        if new.kind == ANSWERED and _said([*turn, new]) <= _said(earlier):  # the whole turn came again
            sections[start:] = [part for part in sections[start:] if isinstance(part, str)]


def _turn_start(sections: Sequence[Entry | str], before: int) -> int:
    starts = (at for at in reversed(range(before)) if _is(sections[at], ASKED))
    return next(starts, 0)


def _is(section: Entry | str, kind: str) -> bool:
    return isinstance(section, Entry) and section.kind == kind


def _entries(sections: Sequence[Entry | str]) -> list[Entry]:
    return [section for section in sections if isinstance(section, Entry)]


def _said(entries: Sequence[Entry]) -> set[tuple[str, str]]:
    return {(entry.kind, entry.text) for entry in entries}


def _trim(sections: list[Entry | str]) -> None:
    """The oldest entries go, but for the first request, the latest summary and the latest request."""
    sizes = {at: len(part.markdown()) for at, part in enumerate(sections) if isinstance(part, Entry)}
    excess = sum(sizes.values()) - MAX_CHARS
    summaries = [at for at in sizes if _is(sections[at], SUMMARY)]
    kept = {min(sizes), max(sizes), _turn_start(sections, len(sections)), *summaries[-1:]}
    dropped = []
    for at, size in sizes.items():
        if excess > 0 and at not in kept:
            dropped.append(at)
            excess -= size
    for at in reversed(dropped):
        del sections[at]
    if dropped and _GAP not in sections:
        sections.insert(dropped[0], _GAP)


def title(entries: Sequence[Entry]) -> str:
    """The opening words of the first request."""
    words = " ".join(next((entry.text for entry in entries if entry.kind == ASKED), "").split())
    words = words if len(words) <= 70 else words[:70].rsplit(" ", 1)[0] + "…"
    return f"Session: {words}" if words else "Session"


def left_off(body: str, limit: int) -> str:
    """Where a session stopped, in about `limit` characters: its aim, summary, files and last turns."""
    entries = _entries(parse(body))
    asked = [at for at, entry in enumerate(entries) if entry.kind == ASKED]
    answered = [at for at, entry in enumerate(entries) if entry.kind == ANSWERED]
    summaries = [at for at, entry in enumerate(entries) if entry.kind == SUMMARY]
    # The last turn is often only thanks, or was cut off, so the one before it comes too.
    shown = sorted({*asked[:1], *summaries[-1:], *asked[-2:], *answered[-2:]})
    share = limit // (len(shown) + 1)
    lines = [f"{entries[at].kind}: {shortened(entries[at].text, share)}" for at in shown]
    if asked and asked[-1] > max(answered, default=-1):
        lines.append("No answer to that is recorded: the session was cut off, or is still running.")
    changed = (
        line for entry in reversed(entries) if entry.kind == CHANGED for line in entry.text.split("\n")
    )
    if files := ", ".join(dict.fromkeys(line.strip("-` ") for line in changed)):
        lines.append(f"Files changed: {shortened(files, share)}")
    return "\n".join(lines)
