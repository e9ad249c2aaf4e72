"""review."""

from collections import Counter
from collections.abc import Callable
from typing import Annotated

import typer

from ..app.results import Changes, PageInfo
from ..domain.errors import LockedError, MemError, UsageError
from .call import Call
from .output import clean, console, count, is_terminal, quote, say, score, warn
from .words import ago, outlook, reason

_PREVIEW_LINES = 10
_KEYS = {"k": "keep", "p": "pin", "m": "make semantic", "t": "trash", "s": "skip", "q": "quit"}


def review(
    call: Call,
    cold_within: Annotated[str, typer.Option(metavar="TIME", help="How far to look ahead.")] = "14d",
) -> None:
    """Step through the cold and nearly cold pages, and decide each with one key.

    k keeps and renews, p pins, m makes semantic, t trashes, s skips, q quits. A preview is not a read.

    \b
    mem review
    mem review --cold-within 30d
    """
    if not (call.can_ask and is_terminal()):
        raise UsageError(
            f"`mem review` needs a terminal. Use `mem list --cold-within {cold_within}` instead."
        )
    vault = call.vault

    actions: dict[str, tuple[str, Callable[[str], object]]] = {
        "k": ("kept", vault.keep),
        "p": ("pinned", vault.pin),
        "m": ("made semantic", vault.promote),
        "t": ("trashed", vault.forget),
        "s": ("skipped", lambda path: None),
    }
    pages = vault.at_risk(cold_within)
    done: Counter[str] = Counter()
    for number, page in enumerate(pages, 1):
        file = f"{vault.root}/{page.path}"
        try:
            _preview(call, page, vault.text(file), f"{number} of {len(pages)}")
            while (key := typer.getchar().lower()) not in _KEYS:
                pass
            if key == "q":
                break
            word, act = actions[key]
            result = act(file)
        except LockedError:
            raise
        except MemError as error:  # moved or changed since the list was made
            warn((str(error), "yellow"))
            continue
        done[word] += 1
        then = f"Undo: {call.command(f'restore {quote(page.path)}')}" if key == "t" else ""
        if key != "p" and isinstance(result, Changes):
            then = outlook(result.pages[0], call.now)
        say((f"{word.capitalize()}. ", "bold"), then)
        say()
    if not pages:
        say(f"Nothing goes cold within {cold_within}.")
    elif done:
        say(f"Reviewed {count(done.total())}: {', '.join(f'{n} {word}' for word, n in done.items())}.")


def _preview(call: Call, page: PageInfo, body: str, position: str) -> None:
    from rich.panel import Panel
    from rich.text import Text

    written = "\n".join(clean(line, keep="\t") for line in body[:4000].splitlines() if line.strip())
    lines = Text(written).wrap(console(), console().width - 4)
    more = "…" if len(lines) > _PREVIEW_LINES else None
    with console():  # in one write: a key that is pressed before the question is complete is dropped
        say((f"{position}  ", "dim"), (page.title, "bold"), (f"  {page.path}", "dim"))
        say(
            reason(page.reason),
            f" · score {score(page.score)} · last read {ago(page.last_accessed_at, call.now)}",
        )
        say(outlook(page, call.now))
        console().print(Panel(Text("\n").join(lines[:_PREVIEW_LINES]), subtitle=more, border_style="dim"))
        say(*(part for key, word in _KEYS.items() for part in ((f"[{key}]", "cyan"), f" {word}  ")))
