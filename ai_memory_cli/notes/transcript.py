"""The text of a session's page: a row of entries, each a heading and its quoted lines.

The page is the only record. An entry is added to the text as it stands, so what the user wrote or removed
there stays so.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from ..core.values.times import to_datetime
from .private import CODE, STAND_IN, without_private
from .secrets import redact

ASKED, CHANGED, ANSWERED, SUMMARY = "Asked", "Changed", "Answered", "Summary so far"
# Around what a session is given at its start. Gemini CLI would escape angle brackets.
OPENING, CLOSING = "[mem: memories begin]", "[mem: memories end]"
MAX_CHARS = 100_000  # of one entry: more than any answer, and less than a pasted log
MAX_FILES = 200  # in one entry
_MARGIN = 20_000  # characters kept beyond that limit until secrets are out, so that no cut halves one
_GAP = "[…]"
_CUT = "\0"  # stands for a gap until it is known whether the gap is at an end of the text
_BLANK = f"{_CUT} \t\n"

# The tags that clients put around files, tools' output and messages of their own.
_TAGS = (
    r"system[-_]reminder|task-notification|ide_\w{1,30}|(?:hook|session|environment)_context|attached_files"
    r"|(?:bash|local-command)-(?:stdout|stderr|caveat)|(?:cross-session|teammate|agent)-message"
    r"|user_instructions|session-start-hook|subagent_notification|turn_aborted|user_shell_command"
)
_OPEN, _CLOSE = r"<(?P=tag)(?:\s[^<>]{0,400})?>", r"</(?P=tag)>"
_UNTAGGED = r"(?:[^<]++|<(?!/?(?P=tag)[\s>]))*+"
# A tag that stands where a client puts one may hold a file that has the same tag. An editor's comes once, so
# it runs to the last end. Another may come again after the request, so it ends as soon as it can.
_WITH_OWN_TAG = (
    rf"(?(editors){_UNTAGGED}{_OPEN}(?:{_UNTAGGED}(?:{_OPEN}|{_CLOSE})){{0,40}}"
    rf"|(?:(?:{_UNTAGGED}{_OPEN}{_UNTAGGED}{_CLOSE}){{1,20}}+|(?:{_UNTAGGED}{_OPEN}){{1,20}}+))"
)
_WRAPPED = (
    rf"(?P<code>{CODE})(?<=[`~])"  # first, to pass over a tag that is only quoted in code which has an end
    rf"|<(?P<leads>(?<![^\n>]<))?+(?P<editors>(?=ide_))?+(?P<tag>{_TAGS})(?:\s[^<>]{{0,400}})?>"
    rf"(?(leads)(?:(?! ){_WITH_OWN_TAG})??){_UNTAGGED}{_CLOSE}"
    r"|\[mem: memories begin\](?:[^\[]++|\[(?!mem: memories))*+\[mem: memories end\]"
)
_FILES, _END_OF_FILES = "^--- Content from referenced files ---$", "^--- End of content ---"
# What Codex puts before a request, Gemini CLI after it, and Claude Code around its own notices.
_ATTACHED = (
    r"(?ms)\A# (?:Context from my IDE|Files mentioned by the user).*^## My request(?: for \w+)?:"
    rf"|{_FILES}\s*+Content from @(?:.*{_END_OF_FILES}|(?P<unclosed>.*))"
    rf"|{_FILES}(?:(?!{_FILES}).)*?{_END_OF_FILES}"
    r"|\A(?:\[Request interrupted[^\]\n]*\]|<goal>[^<]*(?:</goal>)?\Z)"
    r"|\A(?:Full transcript available at|Read the output file to retrieve the result): [^\n]*"
)
_NOT_THE_USERS = ("[SYSTEM NOTIFICATION", "<tick>", "Here is the user's editor context")
# A pack's opening or one of its parts, repeated without the marks around them.
_ECHO = (
    r"(?m)^(?:Memories for the project \S+ from the user's mem vault.*\n?"
    r"|## .{0,400}\.md:\d+(?:, [\w ,-]{1,60})?\)\n(?:[>|].*\n?)+)\s*"
)
# Colours, controls, and characters that are invisible or reverse the text that follows.
_UNPRINTABLE = (
    "\x1b\\[[0-9;]{0,40}m|[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_TITLE = r"(?m)\A(?:[^`\n]*+(?:`[^`\n]++`[^`\n]*+)*+\n)*?# (.+)"  # before any block of code
_ENTRY = re.compile(rf"## ({ASKED}|{CHANGED}|{ANSWERED}|{SUMMARY}), ([^\n]+)\n\n((?:>[^\n]*\n)+)\s*")


class Entry(NamedTuple):
    kind: str
    text: str  # for CHANGED, one path a line
    when: str = ""

    def markdown(self) -> str:
        lines = "".join(f"> {line}".rstrip() + "\n" for line in self.text.split("\n"))
        return f"## {self.kind}, {self.when}\n\n{lines}"


Block = Entry | str  # what the user has added or reshaped stays text


def entry(kind: str, text: str, at: float) -> Entry | None:
    """What may be kept of an event's text. None if that is nothing."""
    text = re.sub(_UNPRINTABLE, "", text.replace("\r\n", "\n").replace("\r", "\n")).strip()
    # An unclosed tag counts last, or one in an attached file would hide the request and leave the file.
    text = _without_context(kind, without_private(text, unclosed=False))
    text = without_private(text)
    text = shortened(redact(shortened(text, MAX_CHARS + 2 * _MARGIN)).text, MAX_CHARS)
    if kind == CHANGED:
        text = text and f"- `{shortened(' '.join(text.replace('`', ' ').split()), 300)}`"
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    return Entry(kind, text, f"{to_datetime(at):%Y-%m-%d %H:%M} UTC") if text else None


def _without_context(kind: str, text: str) -> str:
    """Without what the client or mem added. That leaves a mark, except before or after a request."""
    if kind == ASKED and text.startswith(("<cross-session-message", "<teammate-message")):
        return ""  # the words after such a message are the client's too
    if "</" in text or CLOSING in text:  # most texts are spared the time that a pattern takes to compile
        text = re.sub(_WRAPPED, lambda found: found["code"] or _CUT, text)
    if ".md:" in text or "mem vault" in text:
        text = re.sub(_ECHO, f"{_CUT}\n", text)
    if kind == ASKED:
        # Where the files have no end, the user's own words may go with them. So that mark always stays.
        text = re.sub(_ATTACHED, lambda found: _GAP if found["unclosed"] else _CUT, text.strip(_BLANK))
        text = text.strip(_BLANK)
        text = "" if text.startswith(_NOT_THE_USERS) else text
    return re.sub(rf"{_CUT}(?:\s*+{_CUT})*", _GAP, text).strip()


def shortened(text: str, limit: int) -> str:
    """Without its middle: a text states its matter first and its outcome last."""
    return text if len(text) <= limit else f"{text[: limit // 2]} {_GAP} {text[len(text) - limit // 2 :]}"


def parse(body: str) -> list[Block]:
    sections: list[Block] = []
    # 0.2.0 left a line in the place of the turns that it dropped.
    for section in re.split(r"\n(?=## |\*Earlier turns)", body.replace("\r\n", "\n")):
        if found := _ENTRY.fullmatch(section := section.strip("\n") + "\n"):
            text = f"\n{found[3][:-1]}".replace("\n> ", "\0").replace("\n>", "\0").replace("\0", "\n")
            sections.append(Entry(found[1], text[1:], found[2]))
        elif section.strip():
            sections.append(section)
    return sections


def markdown(sections: Sequence[Block]) -> str:
    return "".join("\n" + (part if isinstance(part, str) else part.markdown()) for part in sections)


def entries_in(sections: Sequence[Block]) -> list[Entry]:
    return [section for section in sections if isinstance(section, Entry)]


def starts_turn(sections: Sequence[Block], new: Entry) -> bool:
    """Whether it is a request, and not the one that still waits for its answer."""
    turn = entries_in(sections[_turn_start(sections, len(sections)) :])
    is_open = all(old.kind != ANSWERED for old in turn)
    return new.kind == ASKED and not (is_open and _said(turn[:1]) == _said([new]))


def add(sections: list[Block], new: Entry) -> None:
    """An event that comes twice counts once, though the same words in a later turn are another event."""
    start = _turn_start(sections, len(sections))
    turn = entries_in(sections[start:])
    if starts_turn(sections, new):
        sections.append(new)
    elif new.kind == CHANGED and (listed := next((old for old in turn if old.kind == CHANGED), None)):
        files = listed.text.split("\n")
        if new.text not in files and len(files) <= MAX_FILES:
            line = new.text if len(files) < MAX_FILES else f"- {_GAP}"
            sections[sections.index(listed, start)] = listed._replace(text=f"{listed.text}\n{line}")
    elif _said([new]).isdisjoint(_said(turn)):
        sections.append(new)
        earlier = entries_in(sections[_turn_start(sections, start) : start])
        if new.kind == ANSWERED and _said([*turn, new]) <= _said(earlier):  # the whole turn came again
            sections[start:] = [part for part in sections[start:] if isinstance(part, str)]


def _turn_start(sections: Sequence[Block], before: int) -> int:
    for at in reversed(range(before)):
        if isinstance(section := sections[at], Entry) and section.kind == ASKED:
            return at
    return 0


def _said(entries: Sequence[Entry]) -> set[tuple[str, str]]:
    return {(entry.kind, entry.text) for entry in entries}


def title(sections: Sequence[Block]) -> str:
    """From the first request that says something, or an answer's title if that comes sooner.

    `/review 12` and `go on` say nothing. While there is no more, the first text that is no command serves.
    """
    said = [entry for entry in entries_in(sections) if entry.kind in (ASKED, ANSWERED)]
    texts = [entry.text for entry in said if entry.text != STAND_IN]
    plain = (text for text in texts if not text.startswith("/"))
    words = next(filter(None, chain(map(_subject, said), plain, texts)), "")
    words = " ".join(words[:1000].replace(STAND_IN, "").lstrip("#*- ").split())
    words = words if len(words) <= 70 else words[:70].rsplit(" ", 1)[0] + "…"
    return f"Session: {words}" if words else "Session"


def _subject(entry: Entry) -> str:
    # A plan's title follows one line of a request, and a report's follows a few remarks.
    if heading := re.search(r"\A(?:.{0,60}:\n+)?# (.+)" if entry.kind == ASKED else _TITLE, entry.text[:500]):
        return heading[1]
    words = re.sub(r"\A/[\w:-]+(?!\S)|https?://\S+", "", entry.text[:1000].replace(STAND_IN, ""))
    # A word counts once, but each character does in a script that has no spaces.
    says_something = len(re.findall(r"[\u0e00-\ud7af]|[^\W\d_]{2,}", words)) >= 3
    return re.sub(r"\A/(?=[\w:-]+\s)", "", entry.text) if entry.kind == ASKED and says_something else ""


def left_off(body: str, limit: int) -> str:
    """Where a session stopped, in about `limit` characters: its aim, summary, files and last turns."""
    entries = entries_in(parse(body))
    asked, answered, summaries = (
        [at for at, entry in enumerate(entries) if entry.kind == kind] for kind in (ASKED, ANSWERED, SUMMARY)
    )
    # The last turn is often only thanks, or was cut off, so the one before it comes too.
    shown = sorted({*asked[:1], *summaries[-1:], *asked[-2:], *answered[-2:]})
    parts = [(entries[at].kind, entries[at].text) for at in shown]
    changed = (line for e in reversed(entries) if e.kind == CHANGED for line in e.text.split("\n"))
    if files := ", ".join(dict.fromkeys(line.strip("-` ") for line in changed)):
        parts.append(("Files changed", shortened(files, limit // 6)))
    share = limit
    for left, length in zip(range(len(parts), 0, -1), sorted(len(text) for _, text in parts), strict=True):
        share = limit // left  # short parts stay whole, and long ones share the rest
        limit -= min(length, share)
    lines = [f"{kind}: {shortened(text, share)}" for kind, text in parts]
    if asked and asked[-1] > max(answered, default=-1):
        lines.insert(
            len(shown), "No answer to that is recorded: the session was cut off, or is still running."
        )
    return "\n".join(lines)
