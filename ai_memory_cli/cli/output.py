"""Printing. A terminal gets colour and wrapped sentences through rich; a pipe gets plain, whole lines.

Text is never read as markup, and control characters in it are shown, not obeyed.
"""

import json
import re
import shlex
import sys
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

Part = str | tuple[str, str]  # text, or text and a rich style
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def clean(text: str, keep: str = "") -> str:
    return text if text.isprintable() else _CONTROL.sub(lambda m: m[0] if m[0] in keep else "\ufffd", text)


def is_terminal() -> bool:
    return sys.stdout.isatty()


def has_keyboard() -> bool:
    """Whether stdin is a terminal. Windows says that of NUL too."""
    if sys.platform == "win32" and sys.stdin.isatty():
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()


@cache
def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(*parts: Part) -> None:
    """One line of a result, wrapped at words on a terminal."""
    _line(sys.stdout, parts)


def warn(*parts: Part) -> None:
    sys.stdout.flush()
    _line(sys.stderr, parts)


def _line(stream: TextIO, parts: Sequence[Part]) -> None:
    pairs = [(clean(text), style) for text, style in map(_pair, parts)]
    if stream.isatty():
        from rich.text import Text

        console(stream is sys.stderr).print(Text.assemble(*pairs))
    else:
        stream.write("".join([text for text, _ in pairs]) + "\n")


def _pair(part: Part) -> tuple[str, str]:
    return (part, "") if isinstance(part, str) else part


def table(
    head: Sequence[str], rows: Iterable[Sequence[Part]], *, right: Sequence[int] = (), indent: int = 0
) -> None:
    """Columns, with those in `right` aligned right. An empty `head` prints no heading row.

    Nothing is cut, so a path is always whole. rich's Table takes a millisecond a row, so this pads by hand.
    """
    columns = list(zip(*([[(name, "dim") for name in head]] if head else []), *rows, strict=True))
    padded = [_padded(column, index in right) for index, column in enumerate(columns)]
    if not is_terminal():
        sys.stdout.write(
            "".join([f"{' ' * indent}{'  '.join(row)}".rstrip() + "\n" for row in zip(*padded, strict=True)])
        )
    elif columns:
        styled = (
            [(f"{text}  ", _pair(cell)[1]) for text, cell in zip(texts, column, strict=True)]
            for texts, column in zip(padded, columns, strict=True)
        )
        _print_styled([[(" " * indent, ""), *row] for row in zip(*styled, strict=True)])


def _padded(column: Sequence[Part], right: bool) -> list[str]:
    """A whole column at a time, since there may be a row for every page."""
    texts = [cell if isinstance(cell, str) else cell[0] for cell in column]
    if not (whole := "".join(texts)).isprintable():
        texts = [clean(text) for text in texts]
    pad = str.rjust if right else str.ljust
    if whole.isascii() or not is_terminal():
        return list(map(pad, texts, repeat(max(map(len, texts)))))
    from rich.cells import cell_len

    size = max(map(cell_len, texts))
    return [pad(text, size - cell_len(text) + len(text)) for text in texts]


def _print_styled(lines: list[list[tuple[str, str]]]) -> None:
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = []
    for line in lines:
        while line and not line[-1][0].strip():
            line.pop()
        line[-1:] = [(text.rstrip(), style) for text, style in line[-1:]]
        segments += [Segment(text, Style.parse(style) if style else None) for text, style in line]
        segments.append(Segment.line())
    console().print(Segments(segments), crop=False)


def print_json(data: Any) -> None:
    sys.stdout.write(json.dumps(data) + "\n")


def quote(word: str) -> str:
    """A path as it can be pasted into a shell."""
    word = f"./{word}" if word.startswith("-") else word
    if sys.platform == "win32" and not re.search(r'[$`"]', word):  # cmd knows no single quotes
        return word if re.fullmatch(r"[\w:/.-]+", word) else '"' + word.replace("\\", "/") + '"'
    return shlex.quote(word)


def count(number: int, noun: str = "page") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day(moment: datetime | None, absent: str = "never") -> str:
    return moment.date().isoformat() if moment else absent


def span(days: float) -> str:
    """A length of time, to the unit that matters."""
    if days < 1:
        return f"{days * 24:.0f}h"
    return f"{days:.0f}d" if days < 1000 else f"{days / 365.25:.1f}y"


def score(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if value < 1000 else f"{value:.3g}"


class _ProgressBar:
    """Appears once work has lasted a moment. It draws from the calling thread, which keeps forking safe."""

    def __init__(self) -> None:
        self.bar: Progress | None = None
        self.label = ""
        self.next_draw = 0.0

    def show(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total or label != self.label:
            self.end()
            self.label, self.next_draw = label if done < total else "", now + 0.3
        elif now >= self.next_draw:
            if self.bar is None:
                from rich.progress import Progress

                self.bar = Progress(console=console(True), transient=True, auto_refresh=False)
                self.bar.add_task(label)
                self.bar.start()
            self.bar.update(self.bar.task_ids[0], completed=done, total=total, refresh=True)
            self.next_draw = now + 0.1

    def end(self) -> None:
        if self.bar:
            self.bar.stop()
            self.bar = None


_bar = _ProgressBar()
show_progress, end_progress = _bar.show, _bar.end
