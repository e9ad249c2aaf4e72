"""Opening a file in the user's editor."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path, PureWindowsPath

from ..core.values.errors import MemError, UsageError
from .output import has_keyboard

_USUAL = "+{line} {file}"  # vi, nano, Emacs and most others
_AT_LINE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), "--goto {file}:{line}"),
    **dict.fromkeys(("subl", "sublime_text", "zed", "zeditor", "hx", "helix"), "{file}:{line}"),
    **dict.fromkeys(("idea", "pycharm", "webstorm", "kate", "mate"), "--line {line} {file}"),
    **dict.fromkeys(("notepad", "open", "xdg-open", "typora", "marktext", "ed"), "{file}"),
    "notepad++": "-n{line} {file}",
}


def chosen_editor() -> str:
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not editor and not has_keyboard():
        raise UsageError("There is no terminal for an editor. Set EDITOR to a program that needs none.")
    return editor or ("notepad" if os.name == "nt" else "vi")


def command(editor: str, file: str, line: int | None, *, windows: bool = os.name == "nt") -> list[str]:
    if os.path.isfile(editor):  # a path with spaces and no quotes
        words = [editor]
    elif windows:  # where a backslash is no escape, and shlex then leaves the quotes on
        words = [w[1:-1] if w[0] in "\"'" else w for w in shlex.split(editor, posix=False)]
    else:
        words = shlex.split(editor)
    form = "{file}" if line is None else _AT_LINE.get(PureWindowsPath(words[0]).stem.lower(), _USUAL)
    return [*words, *(word.format(file=file, line=line) for word in form.split())]


def open_editor(file: Path, line: int | None = None) -> None:
    editor = chosen_editor()
    try:
        program, *arguments = command(editor, str(file), line)
        program = shutil.which(program) or program  # Windows finds no `code.cmd` by itself
        if program.lower().endswith((".cmd", ".bat")) and not set('&|<>^%"').isdisjoint(str(file)):
            raise ValueError("a batch file would take part of this page's name for a command")
        with ExitStack() as stack:
            keyboard = None
            if sys.stdout.isatty() and not sys.stdin.isatty():  # after a pipe, or under xargs
                with suppress(OSError):
                    keyboard = stack.enter_context(open("/dev/tty", "r+b", buffering=0))
            code = subprocess.call([program, *arguments], stdin=keyboard)
    except (OSError, ValueError) as error:
        raise MemError(f"Cannot run the editor `{editor}`: {error}. Set EDITOR.") from None
    if code:
        raise MemError(f"The editor `{editor}` exited with {code}. {file.name} is as it left it.")
