"""Telling one clone about the merge driver. All of it is under `.git`, so there is nothing to commit."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.git.repository import GitError, Repository, ask, fields, git, in_repository, unmerged
from ...core.run.base import Base
from ...core.run.run import as_mem_error
from ...doctor.doctor import Finding
from ...sweep.survey import Survey

_PATTERNS = ("*.[mM][dD]", "*.[mM][aA][rR][kK][dD][oO][wW][nN]")
_DRIVER, _RENAMES = "merge.mem.driver", "merge.directoryRenames"
_FINISH = "Finish or abort it; see `git status`."
_MEND_GIT = "Make `git status` and `git log --raw` work here. Until then ages come from the files' times."


class DriverInstalled(NamedTuple):
    changed: bool  # False where all was in place already


class DriverRemoved(NamedTuple):
    dry_run: bool
    changed: bool  # False where it was not installed


def git_install(vault: Base) -> DriverInstalled:
    """Make this clone merge the vault's pages with mem's driver. Only files under `.git` change."""
    with as_mem_error(vault):
        root, lines = vault.root, _attribute_lines(Repository.needed(vault.root, "`mem git install`").prefix)
        wrong = {key: value for key, value in _settings().items() if _setting(root, key, "--local") != value}
        for key, value in wrong.items():
            git(root, "config", "--local", "--replace-all", key, value)
        file, old = _attributes(root)
        if missing := [line + b"\n" for line in lines if line not in old.splitlines()]:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("ab") as appending:
                appending.writelines([b"\n", *missing] if old and not old.endswith(b"\n") else missing)
    return DriverInstalled(changed=bool(wrong or missing))


def git_uninstall(vault: Base, *, dry_run: bool = False) -> DriverRemoved:
    """Undo `git_install`. The driver stays for as long as another vault in the clone uses it."""
    with as_mem_error(vault):
        root, ours = vault.root, _attribute_lines(Repository.needed(vault.root, "`mem git uninstall`").prefix)
        file, old = _attributes(root)
        kept = b"".join(line for line in old.splitlines(True) if line.rstrip(b"\r\n") not in ours)
        has_driver = ask(root, "config", "--local", "--get-regexp", r"^merge\.mem\.")[0] == 0
        unused = has_driver and b"merge=mem" not in kept.split()
        if not dry_run:
            if kept and kept != old:
                (new := file.with_suffix(".new")).write_bytes(kept)
                new.replace(file.resolve())
            elif kept != old:
                file.unlink()
            if unused:  # the driver goes last, so that a run which was cut short can be finished
                ask(root, "config", "--local", "--unset", _RENAMES, "^false$", most=5)
                git(root, "config", "--local", "--remove-section", "merge.mem")
    return DriverRemoved(dry_run=dry_run, changed=unused or kept != old)


def leave(vault: Base, dry_run: bool) -> list[tuple[str, str]]:
    """For `eject`, which itself says so where git cannot open the repository."""
    try:
        repository = in_repository(vault.root) and Repository.at(vault.root)
    except GitError:
        return []
    return [("removed", "git")] if repository and git_uninstall(vault, dry_run=dry_run).changed else []


def _settings() -> dict[str, str]:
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


def _attributes(root: str) -> tuple[Path, bytes]:
    """The clone's own file of attributes, and what it holds."""
    file = Path(root, os.fsdecode(git(root, "rev-parse", "--git-path", "info/attributes"))[:-1])
    return file, file.read_bytes() if file.exists() else b""


def _attribute_lines(prefix: str) -> list[bytes]:
    """The vault's folder is escaped twice: as a pattern, then as a quoted string."""
    folder = os.fsencode(re.sub(r"[][*?\\]", r"\\\g<0>", prefix))
    quoted = re.sub(rb'["\\\x00-\x1f]', lambda match: b"\\%03o" % match[0][0], folder)
    return [b'"/%s**/%s" merge=mem' % (quoted, pattern.encode()) for pattern in _PATTERNS]


def _setting(root: str, key: str, *options: str) -> str:
    return os.fsdecode(ask(root, "config", *options, "--get", key)[1]).removesuffix("\n")


def _fault(root: str) -> str | None:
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


def check(survey: Survey) -> Iterator[Finding]:
    """For `doctor`: a merge that has stopped, a missing driver, and a history that cannot be read."""
    run = survey.run
    if not run.ages.in_git:
        return
    try:
        operation = Repository.at(run.root).operation()
        conflicts = unmerged(run.root)
        for path in conflicts:
            remedy = "`mem git resolve` settles those that the trash caused, and lists the rest."
            yield Finding("git-conflict", path, None, "git could not merge it", remedy, needs_action=True)
        if operation and not conflicts:
            message = f"a git {operation} is under way, so no sweep will run"
            yield Finding("git-busy", None, None, message, _FINISH, needs_action=True)
        if cause := _fault(run.root):
            shared = any(group.tier for group in survey.view.census) and bool(git(run.root, "remote"))
            yield Finding("merge-driver", None, None, cause, "`mem git install`", needs_action=shared)
        run.ages.committed("")  # reads the history, if no page has needed it yet
        trouble = run.ages.trouble and run.ages.trouble.message
    except GitError as error:
        trouble = str(error)
    if trouble:
        yield Finding("git-failed", None, None, trouble, _MEND_GIT, needs_action=True)
