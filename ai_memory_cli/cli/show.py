"""show."""

import sys

from ..app.pages.show import Shown
from . import options as opt
from .call import Call
from .output import clean, console, is_terminal, say, score, warn
from .trash_words import in_trash

_MAX_RENDERED = 200_000  # characters. rich lays markdown out slowly, so longer pages are shown as written


def show(call: Call, page: opt.PageArgument, no_track: opt.NoTrack = False) -> None:
    """Print a page. This counts as a read, and leaves git clean.

    A pipe gets the page's text alone, without its front matter. A trashed page is shown too.

    \b
    mem show daily/2026-09-01
    mem show "Sourdough starter" --no-track
    """

    def render(shown: Shown) -> None:
        if not is_terminal():
            sys.stdout.write(shown.body)
            remarks = in_trash(call, shown) if shown.trash_path else []
            if shown.backlinks:
                remarks.append(["Linked from: ", ", ".join(shown.backlinks)])
            if remarks and shown.body and not shown.body.endswith("\n"):
                warn()  # on stderr, so that the pipe still gets the text exactly
            for line in remarks:
                warn(*line)
            return
        from rich.markdown import Markdown

        facts = [
            shown.path,
            shown.tier or "no tier",
            f"score {score(shown.score)}",
            *(f"#{t}" for t in shown.tags),
        ]
        if not shown.body.lstrip().startswith(f"# {shown.title}"):
            say((shown.title, "bold"))
        say((" · ".join(facts), "dim"))
        if shown.trash_path:
            for line in in_trash(call, shown):
                say(*line)
        say()
        text = clean(shown.body.replace("\r\n", "\n"), keep="\n\t")
        # rich drops HTML, and turns `&#27;` back into an escape; such pages are shown as written.
        plain = len(text) > _MAX_RENDERED or "<" in text or "&#" in text
        console().print(text.strip("\n") if plain else Markdown(text, hyperlinks=False))
        if shown.backlinks:
            say()
            say(("Linked from: ", "dim"), ", ".join(shown.backlinks))

    call.report(call.vault.show(page, track=not no_track), render)
