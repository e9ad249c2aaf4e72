"""Telling one clone about the merge driver. All of it is under `.git`, so there is nothing to commit."""

import os
import re
import shlex
import sys
from contextlib import suppress

from ...core.git.repository import GitError, Repository, ask, fields, git, in_repository
from ...core.run.base import Base

_PATTERNS = ("*.[mM][dD]", "*.[mM][aA][rR][kK][dD][oO][wW][nN]")
_DRIVER, _RENAMES = "merge.mem.driver", "merge.directoryRenames"


def settings() -> dict[str, str]:
    # -P keeps a .py file among the notes from being imported. If the program declines, or is gone,
    # git's own merge runs: a driver that merely failed would leave one side's text with no markers.
    python = shlex.quote(sys.executable).replace("%", "%%")
    usual = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    return {
        "merge.mem.name": "mem's front matter keys by meaning, the rest by line",
        _DRIVER: f"{python} -P -m ai_memory_cli.store.git.driver %O %A %B %P || {usual} || exit 1",
        # Or a sweep that empties daily/ would take the other clone's new note to the trash with it.
        _RENAMES: "false",
    }


def install(repository: Repository) -> bool:
    """Whether anything had to change."""
    root = repository.root
    wrong = {key: value for key, value in settings().items() if _setting(root, key, "--local") != value}
    for key, value in wrong.items():
        git(root, "config", "--local", "--replace-all", key, value)
    file = attributes_file(root)
    old = b""
    with suppress(FileNotFoundError), open(file, "rb") as opened:
        old = opened.read()
    missing = [line for line in attribute_lines(repository.prefix) if line not in old.splitlines()]
    if missing:
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "ab") as appending:
            appending.write(b"\n" * (old[-1:] not in b"\n") + b"\n".join(missing) + b"\n")
    return bool(wrong or missing)


def attributes_file(root: str) -> str:
    return os.path.join(root, os.fsdecode(git(root, "rev-parse", "--git-path", "info/attributes"))[:-1])


def attribute_lines(prefix: str) -> list[bytes]:
    """The vault's folder is escaped twice: as a pattern, then as a quoted string."""
    folder = os.fsencode(re.sub(r"[][*?\\]", r"\\\g<0>", prefix))
    quoted = re.sub(rb'["\\\x00-\x1f]', lambda match: b"\\%03o" % match[0][0], folder)
    return [b'"/%s**/%s" merge=mem' % (quoted, pattern.encode()) for pattern in _PATTERNS]


def _setting(root: str, key: str, *options: str) -> str:
    return os.fsdecode(ask(root, "config", *options, "--get", key)[1]).removesuffix("\n")


def fault(root: str) -> str | None:
    """Why this clone will not merge pages with the driver."""
    command = _setting(root, _DRIVER)
    if not command or fields(git(root, "check-attr", "-z", "merge", "--", "page.md"))[2] != "mem":
        return "this clone has no merge driver, so two clones that read the same page will conflict"
    with suppress(ValueError, IndexError):  # a command written by hand is its author's affair
        if os.path.isabs(python := shlex.split(command)[0].replace("%%", "%")) and not os.path.exists(python):
            return f"the merge driver's program, {python}, is gone"
    if _setting(root, _RENAMES) != "false":
        return f"{_RENAMES} is not false, so git may move a new page into the trash"
    return None


# Taking out of a clone what `driver_setup` put in.


def uninstall(repository: Repository, *, dry_run: bool) -> bool:
    """Whether anything had to change. The settings stay while an attribute still names the driver."""
    root, ours = repository.root, attribute_lines(repository.prefix)
    file = attributes_file(root)
    old = []
    with suppress(FileNotFoundError), open(file, "rb") as opened:
        old = opened.readlines()
    kept = [line for line in old if line.rstrip(b"\r\n") not in ours]
    has_driver = ask(root, "config", "--local", "--get-regexp", r"^merge\.mem\.")[0] == 0
    unused = has_driver and not any(b"merge=mem" in line.split() for line in kept)
    if not dry_run:
        if kept and kept != old:
            with open(f"{file}.new", "wb") as new:
                new.writelines(kept)
            os.replace(new.name, os.path.realpath(file))
        elif kept != old:
            os.unlink(file)
        if unused:  # the driver goes last, so that a run which was cut short can be finished
            ask(root, "config", "--local", "--unset", "merge.directoryRenames", "^false$", most=5)
            git(root, "config", "--local", "--remove-section", "merge.mem")
    return unused or kept != old


def leave(vault: Base, dry_run: bool) -> list[tuple[str, str]]:
    """For `eject`, which itself says so where git cannot open the repository."""
    try:
        repository = Repository.at(vault.root) if in_repository(vault.root) else None
    except GitError:
        return []
    return [("removed", "git")] if repository and uninstall(repository, dry_run=dry_run) else []
