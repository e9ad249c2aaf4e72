"""The command review: one sitting, with the pages that are left and the choices that were made."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

import typer

from ..cli.call import Call
from ..cli.editor import open_editor
from ..cli.output import Part, count, end_progress, is_terminal, say, score
from ..cli.words import ago, outlook, reason
from ..core.values.errors import MemError, Problem, UsageError
from ..sweep.results import PageInfo
from .choose import Chosen
from .screen import Frame, Screen


def review(
    call: Call,
    cold_within: Annotated[str, typer.Option(metavar="TIME", help="How far to look ahead.")] = "14d",
) -> None:
    """Step through the pages that are about to go, and decide on each.

    One key decides: k keeps and renews, p pins, m makes semantic, a archives, t trashes, s skips, q quits. e edits, u undoes, f decides the rest of a folder, and ? explains. A preview is not a read. --json only lists the pages.

    \b
    mem review
    mem review --cold-within 30d
    """  # noqa: E501
    if not (call.json or (call.can_ask and is_terminal())):
        raise UsageError(
            f"`mem review` needs a terminal. Use `mem list --cold-within {cold_within}` instead."
        )
    pages = call.vault.at_risk(cold_within)
    if call.json or not pages:
        call.report({"pages": pages}, lambda _: say(f"Nothing goes cold within {cold_within}."))
        return

    end_progress()
    call.vault.progress = None  # a bar would draw over the screen
    session = Session(call, pages)
    try:
        with suppress(KeyboardInterrupt):  # every choice is saved, so this is one more way to quit
            session.run()
    finally:
        if done := session.tally():
            say(f"Reviewed {count(done.total())}: {', '.join(f'{n:,} {word}' for word, n in done.items())}.")
        if done["trashed"] or done["archived"]:
            say(
                (call.command("log"), "cyan"),
                " lists what went, and ",
                ("mem restore", "cyan"),
                " undoes it.",
            )


_LONGEST = 100_000  # characters of a page that are shown. Laying text out is slow
_LEAVING = ("q", "interrupt")
_HELP = """\
k  Keep the page. Its age starts again.
p  Pin it. It stays until you unpin it.
m  Make it semantic: a fact, which a sweep leaves.
a  Archive it now.
t  Trash it now.
s  Skip it. A sweep takes it when its day comes.

f  Folder: the next key decides this page and all that are left in its folder.
u  Undo the last choice. Press it again to go further back.
e  Edit the page. That counts as a read.
q  Quit. Every choice is already saved.

The arrows, Space, b, Page Up, Page Down, Home and End scroll.
Looking at a page here is not a read."""


class Choice(NamedTuple):
    label: str
    done: str
    name: str | None  # for `Vault.choose`


_CHOICES = {
    "k": Choice("keep", "kept", "keep"),
    "p": Choice("pin", "pinned", "pin"),
    "m": Choice("semantic", "made semantic", "promote"),
    "a": Choice("archive", "archived", "archive"),
    "t": Choice("trash", "trashed", "trash"),
    "s": Choice("skip", "skipped", None),
}
_LABELS = {key: choice.label for key, choice in _CHOICES.items()}


class Made(NamedTuple):
    choice: Choice
    pages: list[PageInfo]
    chosen: Chosen | None


class Session:
    def __init__(self, call: Call, pages: Sequence[PageInfo]) -> None:
        self.call, self.vault, self.screen = call, call.vault, Screen()
        self.left, self.total = list(pages), len(pages)
        self.made: list[Made] = []
        self.final: Counter[str] = Counter()  # choices that could not be undone
        self.message: Part = ""

    def tally(self) -> Counter[str]:
        return self.final + Counter(made.choice.done for made in self.made for _ in made.pages)

    def run(self) -> None:
        while True:
            with self.screen.shown():
                while (key := self._ask()) not in _LEAVING and key != "e":
                    self._act(key)
            if key != "e":
                return
            self._act(key)  # the editor needs the terminal as it was

    def _ask(self) -> str:
        if self.left:
            keys = _LABELS | {"f": "folder", "e": "edit", "u": "undo", "?": "help", "q": "quit"}
            return self.screen.ask(self._page(self.message, keys))
        summary = "\n".join(f"{number:,} {word}" for word, number in self.tally().items())
        keys = {"u": "undo", "q": "quit"}
        key = self.screen.ask(Frame([[("That was the last page.", "bold")]], summary, self.message, keys))
        return "q" if key == "enter" else "" if key in (*_CHOICES, "f", "e") else key

    def _page(self, message: Part, keys: dict[str, str]) -> Frame:
        page, now = self.left[0], self.call.now
        try:
            body = self.vault.text(self._file(page))
        except MemError as error:  # moved since the list was made
            body = str(error)
        if len(body) > _LONGEST:
            body = f"{body[:_LONGEST]}\n\n… The editor shows the rest."
        position = f"{self.total - len(self.left) + 1:,} of {self.total:,}  "
        facts = f" · score {score(page.score)} · last read {ago(page.last_accessed_at, now)}"
        top: list[list[Part]] = [
            [(position, "dim"), (page.path, "bold"), f"  {page.title}"],
            [reason(page.reason), facts],
            [outlook(page, now)],
        ]
        return Frame(top, body, message, keys)

    def _file(self, page: PageInfo) -> str:
        return f"{self.vault.root}/{page.path}"

    def _act(self, key: str) -> None:
        try:
            if key in _CHOICES:
                self._choose(_CHOICES[key], self.left[:1])
            elif key == "f":
                self._folder()
            elif key == "u":
                self._undo()
            elif key == "e":
                self._edit()
            elif key == "?":
                self.screen.ask(Frame([[("Keys", "bold")]], _HELP, "", {"Esc": "back"}))
        except MemError as error:
            self.message = (str(error).replace("\n", " "), "yellow")

    def _choose(self, choice: Choice, pages: list[PageInfo]) -> None:
        """A page that is refused stays in the queue, so that the cause is seen beside it."""
        chosen = self.vault.choose(choice.name, *map(self._file, pages)) if choice.name else None
        paths = set(chosen.paths) if chosen else {page.path for page in pages}
        if done := [page for page in pages if page.path in paths]:
            self.left = [page for page in self.left if page.path not in paths]
            self.made.append(Made(choice, done, chosen))
        told = " ".join((f"{choice.done.capitalize()}: {_named(done)}.", *(chosen.notices if chosen else ())))
        self._tell(told, chosen.problems if chosen else ())

    def _folder(self) -> None:
        """With the folders inside it, but at the top of the vault that would be every page."""
        folder = self.left[0].path.rpartition("/")[0]
        pages = [p for p in self.left if (p.path.startswith(f"{folder}/") if folder else "/" not in p.path)]
        where = f"in {folder}/" if folder else "at the top of the vault"
        question = (f"For the {count(len(pages))} left {where}:", "bold")
        key = self.screen.ask(self._page(question, _LABELS | {"Esc": "back"}))
        if key in _CHOICES:
            self.screen.draw(self._page(f"Working on {count(len(pages))}…", {}))
            self._choose(_CHOICES[key], pages)

    def _undo(self) -> None:
        if not self.made:
            self.message = "Nothing to undo."
            return
        choice, pages, chosen = self.made[-1]
        problems = self.vault.undo(chosen).problems if chosen else ()
        stuck = {problem.path for problem in problems}
        back = [page for page in pages if page.path not in stuck]
        self.made.pop()
        self.final[choice.done] += len(pages) - len(back)
        self.left[:0] = back
        self._tell(f"Undone: {_named(back)}.", problems)

    def _edit(self) -> None:
        file = self._file(self.left[0])
        changed = self.vault.edit(file, open_editor).changed
        self.left[0] = self.vault.explain(file)
        self.message = "Saved." if changed else "No change."

    def _tell(self, done: str, problems: Sequence[Problem]) -> None:
        more = f" And {len(problems) - 1:,} more." if len(problems) > 1 else ""
        self.message = (f"{done} {problems[0]}.{more}", "yellow") if problems else (done, "green")


def _named(pages: Sequence[PageInfo]) -> str:
    return pages[0].path if len(pages) == 1 else count(len(pages))
