"""A whole terminal: fixed lines at the top and the bottom, and a text that scrolls between them."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from rich.control import Control
from rich.text import Text

from ..cli.output import Part, clean, console


class Frame(NamedTuple):
    """In a low window the later lines of `top` are left out, and then the earlier `keys`."""

    top: Sequence[Sequence[Part]]  # a line each, cut to the window's width
    body: str
    message: Part
    keys: dict[str, str]  # each with what it does


class Screen:
    def __init__(self) -> None:
        self._keys: list[str] = []
        self._wrapped: tuple[str, int, list[Text]] = ("", 0, [])
        self._size = (0, 0)
        self._first = self._room = 0  # the body's first line in sight, and how many are

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Afterwards the terminal is as it was."""
        self._keys, self._size = [], (0, 0)
        with single_keys(), console().screen():
            yield
            if console().legacy_windows:  # it has no second screen
                console().line()

    def ask(self, frame: Frame) -> str:
        """Show a frame until a key is pressed that does not scroll it."""
        while True:
            self.draw(frame)
            while not self._keys and self._size == console().size:
                self._keys = pressed()
            if self._keys:
                page, whole = max(1, self._room - 1), len(self._wrapped[2])
                moves = {"up": -1, "down": 1, "home": -whole, "end": whole}
                moves |= {"page-up": -page, "b": -page, "page-down": page, " ": page}
                if (key := self._keys.pop(0)) not in moves:
                    return key
                self._first += moves[key]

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


# Reading single keys from a terminal. A key is its character, or a name such as `up`.


_NAMES = {
    "up": ("\x1b[A", "\x1bOA", "\xe0H", "\0H"),
    "down": ("\x1b[B", "\x1bOB", "\xe0P", "\0P"),
    "page-up": ("\x1b[5~", "\xe0I", "\0I"),
    "page-down": ("\x1b[6~", "\xe0Q", "\0Q"),
    "home": ("\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~", "\xe0G", "\0G"),
    "end": ("\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[8~", "\xe0O", "\0O"),
    "enter": ("\r", "\n"),
    "interrupt": ("\x03", "\x04"),
}
_NAMED = {code: name for name, codes in _NAMES.items() for code in codes}
# A paste, or the code of a key such as F1, is taken whole: its letters are no choices.
_KEY = re.compile(r"\x1b\[200~.*?(?:\x1b\[201~|\Z)|\x1b+(?:\[\[?[ -?]*.|O.|.)?|.", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b(?:\[[ -?]*|O)?\Z|\x1b\[200~(?!.*\x1b\[201~)", re.DOTALL)
_PATIENCE = 0.2  # seconds: for a key, and for the rest of one


def pressed() -> list[str]:
    """The keys that come within a moment, so that the caller can watch the window's size meanwhile."""
    return [_NAMED.get(code, code.lower()) for code in _codes()]


if sys.platform == "win32":
    import msvcrt
    import queue
    import threading

    @contextmanager
    def single_keys() -> Iterator[None]:
        while msvcrt.kbhit():
            msvcrt.getwch()
        yield

    _wanted = threading.Lock()  # held from the time a key is asked for until it is handed over
    _read: queue.Queue[str] = queue.Queue()

    def _wait_for_key() -> None:
        first = msvcrt.getwch()
        _read.put(first + msvcrt.getwch() if first in "\0\xe0" else first)

    def _codes() -> list[str]:
        """A read has no time limit, so a thread does it. It takes one key, and so none from an editor."""
        if _wanted.acquire(blocking=False):
            threading.Thread(target=_wait_for_key, daemon=True).start()
        try:
            code = _read.get(timeout=_PATIENCE)
        except queue.Empty:
            return []
        _wanted.release()
        return [code]

else:
    import select
    import termios
    import tty

    @contextmanager
    def single_keys() -> Iterator[None]:
        """Keys come one by one and unseen. Those typed before this are dropped."""
        before = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin)
            modes = termios.tcgetattr(sys.stdin)
            # Ctrl-Z would hand the shell a terminal in this state.
            modes[tty.CC][termios.VSUSP] = os.fpathconf(sys.stdin.fileno(), "PC_VDISABLE")
            termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
            print("\x1b[?2004h", end="", flush=True)  # have the terminal mark what is pasted
            yield
        finally:
            print("\x1b[?2004l", end="", flush=True)
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)

    def _codes() -> list[str]:
        data = b""
        while (not data or _UNFINISHED.search(data)) and select.select([sys.stdin], [], [], _PATIENCE)[0]:
            if not (more := os.read(sys.stdin.fileno(), 2**16)):
                return ["\x04"]
            data += more
        return _KEY.findall(data.decode(errors="replace"))
