"""A whole terminal: fixed lines at the top and the bottom, and a text that scrolls between them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyPress
from rich.control import Control
from rich.text import Text

from ..cli.output import Part, clean, console

_PATIENCE = 0.03  # seconds between looks at the keyboard and at the window's size
_NAMES = {"c-m": "enter", "c-j": "enter", "c-c": "interrupt", "c-d": "interrupt"}


class Frame(NamedTuple):
    """In a low window the later lines of `top` are left out, and then the earlier `keys`."""

    top: Sequence[Sequence[Part]]  # a line each, cut to the window's width
    body: str
    message: Part
    keys: dict[str, str]  # each with what it does


class Screen:
    def __init__(self) -> None:
        self._keyboard = create_input()
        self._keys: list[str] = []
        self._wrapped: tuple[str, int, list[Text]] = ("", 0, [])
        self._size = (0, 0)
        self._first = self._room = 0  # the body's first line in sight, and how many are

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Afterwards the terminal is as it was."""
        self._keys, self._size = [], (0, 0)
        with self._keyboard.raw_mode(), console().screen():
            while self._keyboard.read_keys():  # what was typed before the first page was shown is no choice
                pass
            _mark_pastes("h")
            try:
                yield
            finally:
                _mark_pastes("l")
            if console().legacy_windows:  # it has no second screen
                console().line()

    def ask(self, frame: Frame) -> str:
        """Show a frame until a key is pressed that does not scroll it."""
        while True:
            self.draw(frame)
            while not self._keys and self._size == console().size:
                self._keys = self._pressed()
            if self._keys:
                page, whole = max(1, self._room - 1), len(self._wrapped[2])
                moves = {"up": -1, "down": 1, "home": -whole, "end": whole}
                moves |= {"pageup": -page, "b": -page, "pagedown": page, " ": page}
                if (key := self._keys.pop(0)) not in moves:
                    return key
                self._first += moves[key]

    def _pressed(self) -> list[str]:
        """Each key as its letter, or as a name such as `up`. A paste is one key."""
        presses: list[KeyPress] = self._keyboard.read_keys()
        if not presses:
            time.sleep(_PATIENCE)  # Escape alone is known only once nothing has followed it
            presses = self._keyboard.read_keys() or self._keyboard.flush_keys()
        keys = [_NAMES.get(press.key, press.key.lower()) for press in presses]
        if self._keyboard.closed:
            return ["interrupt"]
        # The letters after an Escape are Alt's, or part of some key's code, and are no choices.
        first = keys.index("escape") + 1 if "escape" in keys else len(keys)
        return keys[:first] + [key for key in keys[first:] if len(key) > 1]

    def draw(self, frame: Frame) -> None:
        out = console()
        size = out.size
        width, height = max(1, size.width - 1), size.height  # some terminals scroll at the last column
        body = self._lines(frame.body, width)
        message = _text([frame.message]).wrap(out, width)[: max(1, height // 4)]
        bottom = [*message, *_legend(frame.keys, width)[-max(1, height // 3) :]]
        top = [_text(parts) for parts in frame.top[: max(1, (height - len(bottom)) // 3)]]
        ruled = height - len(top) - len(bottom) >= 6
        self._room = room = max(0, height - len(top) - len(bottom) - 2 * ruled)
        self._first = first = max(0, min(self._first, len(body) - room))
        middle = body[first : first + room] + [Text()] * (room - len(body))
        if ruled:
            place = f" lines {first + 1}-{first + room} of {len(body)}, ↑↓ scroll " * (len(body) > room)
            middle = [Text("─" * width, "dim"), *middle, Text(f"──{place}".ljust(width, "─"), "dim")]
        lines = [line.copy() for line in (*top, *middle, *bottom)][-height:]
        for line in lines:
            line.truncate(width, overflow="ellipsis", pad=True)
        with out:  # in one write, so that nothing flickers
            out.control(Control.home(), *[Control.clear()] * (size != self._size))
            out.print(Text("\n").join(lines), end="", soft_wrap=True)
        self._size = size

    def _lines(self, body: str, width: int) -> list[Text]:
        if self._wrapped[:2] != (body, width):
            if body != self._wrapped[0]:
                self._first = 0
            text = Text(clean(body.replace("\r\n", "\n").strip("\n"), keep="\n\t"))
            text.highlight_regex(r"(?m)^#{1,6} .*", "bold")
            self._wrapped = body, width, list(text.wrap(console(), width, tab_size=4))
        return self._wrapped[2]


def _mark_pastes(switch: str) -> None:
    """Have the terminal mark what is pasted (`h`), or stop (`l`)."""
    if not console().legacy_windows:
        print(f"\x1b[?2004{switch}", end="", flush=True)


def _legend(keys: dict[str, str], width: int) -> list[Text]:
    lines: list[Text] = []
    for key, label in keys.items():
        item = Text.assemble((f"[{key}]", "cyan"), f" {label}")
        if lines and len(lines[-1]) + 2 + len(item) <= width:
            lines[-1].append("  ").append(item)
        else:
            lines.append(item)
    return lines


def _text(parts: Sequence[Part]) -> Text:
    return Text.assemble(*(clean(p) if isinstance(p, str) else (clean(p[0]), p[1]) for p in parts))
