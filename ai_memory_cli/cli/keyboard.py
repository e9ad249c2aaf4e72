"""Reading single keys from a terminal. A key is its character, or a name such as `up`."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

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
