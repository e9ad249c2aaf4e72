"""`mem hook`, without Typer: that would double its time, and exit 2 on a wrong argument."""

import gc
import os
import sys
from contextlib import suppress


def run(arguments: list[str]) -> None:
    """Never fails, since a client rejects the user's prompt when its hook does.

    It writes with no buffer: one that could not be flushed at exit would change the exit code.
    """
    try:
        from .hook import MAX_EVENT_BYTES, handle_event

        vault, words = _parsed(arguments)
        if len(words) != 2 or sys.stdin.isatty():
            raise ValueError("Name one client, and send one event on stdin. See `mem hook --help`.")
        event = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
        if answer := handle_event(vault, words[1], event, options=arguments):
            os.write(1, f"{answer}\n".encode())
    except (Exception, KeyboardInterrupt) as error:
        with suppress(Exception):
            os.write(2, f"mem hook: {error}\n".encode("utf-8", "replace"))


def run_if_hook(arguments: list[str]) -> None:
    if _parsed(arguments)[1][:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        gc.disable()  # it is over too soon to need the memory back
        run(arguments)
        os._exit(0)  # a normal exit would flush stdout again, and fail if the client has gone


def _parsed(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The vault, and the words that are no options."""
    vault, rest = take_option("--vault", arguments)
    return vault, [word for word in take_option("--actor", rest)[1] if not word.startswith("-")]


def take_option(name: str, arguments: list[str]) -> tuple[str | None, list[str]]:
    """The option's value, and the other arguments."""
    value, others, rest = None, [], iter(arguments)
    for word in rest:
        if word.partition("=")[0] == name:
            value = word.partition("=")[2] if "=" in word else next(rest, None)
        else:
            others.append(word)
    return value, others
