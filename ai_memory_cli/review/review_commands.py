"""The command review: one sitting on a whole screen, with the pages that are left and the choices made."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

from prompt_toolkit.input import Input, create_input
from prompt_toolkit.output import create_output
from rich.control import Control
from rich.screen import Screen
from rich.text import Text

from ..cli.call import Call
from ..cli.editor import open_editor
from ..cli.options import option
from ..cli.output import Part, clean, console, count, end_progress, is_terminal, say, score
from ..cli.words import ago, outlook, reason
from ..core.values.errors import MemError, Problem, UsageError
from ..notes.info import PageInfo
from .choose import Chosen

_LONGEST = 100_000  # characters of a page that are shown. Laying text out is slow
_PATIENCE = 0.03  # seconds between looks at the keyboard and at the window's size


class Choice(NamedTuple):
    label: str
    done: str
    name: str | None  # for `Vault.choose`
    help: str


_CHOICES = {
    "k": Choice("keep", "kept", "keep", "Keep the page. Its age starts again."),
    "p": Choice("pin", "pinned", "pin", "Pin it. It stays until you unpin it."),
    "m": Choice("semantic", "made semantic", "promote", "Make it semantic: a fact, which a sweep leaves."),
    "a": Choice("archive", "archived", "archive", "Archive it now."),
    "t": Choice("trash", "trashed", "trash", "Trash it now."),
    "s": Choice("skip", "skipped", None, "Skip it. A sweep takes it when its day comes."),
}
_LABELS = {key: choice.label for key, choice in _CHOICES.items()}
_HELP = "".join(f"{key}  {choice.help}\n" for key, choice in _CHOICES.items())
_HELP += """
f  Folder: the next key decides this page and all that are left in its folder.
u  Undo the last choice. Press it again to go further back.
e  Edit the page. That counts as a read.
q  Quit. Every choice is already saved.

The arrows, Space, b, Page Up, Page Down, Home and End scroll.
Looking at a page here is not a read."""


def review(
    call: Call, cold_within: str = option("--cold-within TIME", "How far to look ahead.", "14d")
) -> None:
    """Step through the pages that are about to go, and decide on each.

    One key decides: k keeps and renews, p pins, m makes semantic, a archives, t trashes, s skips, q quits. e edits, u undoes, f decides the rest of a folder, and ? explains. A preview is not a read. --json only lists the pages.

    mem review
    mem review --cold-within 30d
    """  # noqa: E501
    if not (call.json or (call.can_ask and is_terminal())):
        raise UsageError(f"`mem review` needs a terminal. Use `mem list --cold-within {cold_within}`.")
    pages = call.vault.at_risk(cold_within)
    if call.json or not pages:
        call.report({"pages": pages})
        say(f"Nothing goes cold within {cold_within}.")
        return

    end_progress()
    call.vault.progress = None  # a bar would draw over the screen
    sitting = Sitting(call, pages)
    try:
        with suppress(KeyboardInterrupt):  # every choice is saved, so this is one more way to quit
            sitting.run()
    finally:
        if sitting.tally:
            say(f"Reviewed {count(sitting.tally.total())}: {sitting.summary()}.")
        if sitting.tally["trashed"] or sitting.tally["archived"]:
            say(call.step("log"), " lists what went, and `mem restore` undoes it.")


class Sitting:
    def __init__(self, call: Call, pages: Sequence[PageInfo]) -> None:
        self.call, self.vault = call, call.vault
        self.left, self.total = list(pages), len(pages)
        self.made: list[tuple[Choice, list[PageInfo], Chosen | None]] = []  # for undoing, latest last
        self.tally: Counter[str] = Counter()
        self.message: Part = ""

    def summary(self) -> str:
        return ", ".join(f"{number:,} {word}" for word, number in self.tally.items())

    def run(self) -> None:
        while True:
            with _whole_screen() as self.pager:
                while (key := self._ask()) not in ("q", "e"):
                    self._act(key)
            if key == "q":
                return
            self._act(key)  # the editor needs the terminal as it was

    def _ask(self) -> str:
        if self.left:
            keys = _LABELS | {"f": "folder", "e": "edit", "u": "undo", "?": "help", "q": "quit"}
            return self.pager.ask(self._page(self.message, keys))
        keys = {"u": "undo", "q": "quit"}
        key = self.pager.ask(Frame([["That was the last page."]], self.summary(), self.message, keys))
        return {"u": "u", "q": "q", "c-m": "q", "c-j": "q"}.get(key, "")  # Enter quits too

    def _page(self, message: Part, keys: dict[str, str]) -> "Frame":
        page, now = self.left[0], self.call.now
        try:
            body = self.vault.text(self._file(page))
        except MemError as error:  # moved since the list was made
            body = str(error)
        if len(body) > _LONGEST:
            body = f"{body[:_LONGEST]}\n\n… The editor shows the rest."
        position = f"{self.total - len(self.left) + 1:,} of {self.total:,}  "
        name: list[Part] = [(position, "dim"), (page.path, "bold"), f"  {page.title}"]
        facts = f" · score {score(page.score)} · last read {ago(page.last_accessed_at, now)}"
        return Frame([name, [reason(page.reason), facts], [outlook(page, now)]], body, message, keys)

    def _file(self, page: PageInfo) -> str:
        return f"{self.vault.root}/{page.path}"

    def _act(self, key: str) -> None:
        try:
            if key in _CHOICES:
                self._choose(_CHOICES[key], self.left[:1])
            elif key == "f":
                self._folder()
            elif key == "u" and self.made:
                self._undo()
            elif key == "u":
                self.message = "Nothing to undo."
            elif key == "e":
                changed = self.vault.edit(file := self._file(self.left[0]), open_editor).changed
                self.left[0] = self.vault.explain(file)
                self.message = "Saved." if changed else "No change."
            elif key == "?":
                self.pager.ask(Frame([["Keys"]], _HELP, "", {"Esc": "back"}))
        except MemError as error:
            self.message = (str(error).replace("\n", " "), "yellow")

    def _choose(self, choice: Choice, pages: list[PageInfo]) -> None:
        """A page that is refused stays in the queue, so that the cause is seen beside it."""
        chosen = self.vault.choose(choice.name, *map(self._file, pages)) if choice.name else None
        paths = set(chosen.paths) if chosen else {page.path for page in pages}
        if done := [page for page in pages if page.path in paths]:
            self.left = [page for page in self.left if page.path not in paths]
            self.made.append((choice, done, chosen))
            self.tally[choice.done] += len(done)
        self._tell(choice.done, done, (*chosen.problems, *chosen.notices) if chosen else ())

    def _folder(self) -> None:
        """With the folders inside it, but at the top of the vault that would be every page."""
        folder = self.left[0].path.rpartition("/")[0]
        pages = [p for p in self.left if (p.path.startswith(f"{folder}/") if folder else "/" not in p.path)]
        where = f"in {folder}/" if folder else "at the top of the vault"
        question = (f"For the {count(len(pages))} left {where}:", "bold")
        key = self.pager.ask(self._page(question, _LABELS | {"Esc": "back"}))
        if key in _CHOICES:
            self.pager.draw(self._page(f"Working on {count(len(pages))}…", {}))
            self._choose(_CHOICES[key], pages)

    def _undo(self) -> None:
        choice, pages, chosen = self.made[-1]
        problems = self.vault.undo(chosen).problems if chosen else ()
        stuck = {problem.path for problem in problems}
        back = [page for page in pages if page.path not in stuck]
        self.made.pop()
        self.tally -= Counter({choice.done: len(back)})
        self.left[:0] = back
        self._tell("undone", back, problems)

    def _tell(self, done: str, pages: list[PageInfo], remarks: Sequence[Problem | str]) -> None:
        told = f"{done.capitalize()}: {pages[0].path if len(pages) == 1 else count(len(pages))}."
        more = f" (and {len(remarks) - 1:,} more)" if len(remarks) > 1 else ""
        self.message = (f"{told} {remarks[0]}{more}", "yellow") if remarks else (told, "green")


class Frame(NamedTuple):
    """Fixed lines at the top and the bottom of the screen, and a body that scrolls between them."""

    top: Sequence[Sequence[Part]]  # a line each, cut to the window's width
    body: str
    message: Part
    keys: dict[str, str]  # each with what it does


@contextmanager
def _whole_screen() -> Iterator["Pager"]:
    """Afterwards the terminal is as it was."""
    keyboard, terminal = create_input(), create_output()
    with keyboard.raw_mode(), console().screen():
        while keyboard.read_keys():  # what was typed before the first page was shown is no choice
            pass
        terminal.enable_bracketed_paste()
        terminal.flush()
        try:
            yield Pager(_presses(keyboard))
        finally:
            terminal.disable_bracketed_paste()
            terminal.flush()


def _presses(keyboard: Input) -> Iterator[str]:
    """Each key as its letter, or as a name such as `up`. A paste is one key, and so is `resize`."""
    size = console().size
    while not keyboard.closed:
        if not (presses := keyboard.read_keys()):
            time.sleep(_PATIENCE)  # Escape alone is known only once nothing has followed it
            presses = keyboard.read_keys() or keyboard.flush_keys()
        keys = [press.key.lower() for press in presses]
        # The letters after an Escape are Alt's, or part of some key's code, and are no choices.
        first = keys.index("escape") + 1 if "escape" in keys else len(keys)
        yield from keys[:first] + [key for key in keys[first:] if len(key) > 1]
        if size != console().size:
            size = console().size
            yield "resize"


class Pager:
    def __init__(self, presses: Iterator[str]) -> None:
        self._presses = presses
        self._body, self._first = "", 0  # the first of its lines that is in sight

    def ask(self, frame: Frame) -> str:
        """Show a frame until a key is pressed that does not scroll it."""
        while True:
            page = max(1, self.draw(frame) - 1)
            moves = {"up": -1, "down": 1, "home": -self._first, "end": len(frame.body), "resize": 0}
            moves |= {"pageup": -page, "b": -page, "pagedown": page, " ": page}
            if (key := next(self._presses, "c-d")) in ("c-c", "c-d"):
                raise KeyboardInterrupt
            if key not in moves:
                return key
            self._first += moves[key]

    def draw(self, frame: Frame) -> int:
        """Gives the number of lines that the body has room for. A low window keeps the last of the keys."""
        out = console()
        width, height = max(1, out.width - 1), out.height
        top, body = list(map(_text, frame.top)), _wrapped(frame.body, width)
        bottom = [*_text([frame.message]).wrap(out, width)[:3], *_legend(frame.keys, width)]
        room = max(0, height - len(top) - len(bottom) - 2)
        first = max(0, min(self._first, len(body) - room)) if frame.body == self._body else 0
        self._body, self._first = frame.body, first
        place = f" lines {first + 1}-{first + room} of {len(body)}, ↑↓ scroll " if len(body) > room else ""
        middle = body[first : first + room] + [Text()] * (room - len(body))
        middle = [Text("─" * width, "dim"), *middle, Text(f"──{place}".ljust(width, "─"), "dim")]
        lines = [line.copy() for line in (*top, *middle, *bottom)][-height:]
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        out.print(Control.home(), Screen(Text("\n").join(lines)), end="")
        return room


@lru_cache(1)
def _wrapped(body: str, width: int) -> list[Text]:
    text = Text(clean(body.replace("\r\n", "\n").strip("\n"), keep="\n\t"))
    text.highlight_regex(r"(?m)^#{1,6} .*", "bold")
    return list(text.wrap(console(), width, tab_size=4))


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
