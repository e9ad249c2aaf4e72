"""What a `Vault` is made of, before its verbs: a folder, a clock and who is asking."""

import os
import time
from collections.abc import Callable
from datetime import datetime
from types import ModuleType
from typing import Any

from ..config import load_settings
from ..disk.places import nearest_vault
from ..disk.scan import Scanner, may_hold_page, scan
from ..values.errors import NoVaultError, param
from ..values.page import clean_actor
from ..values.paths import TRASH
from ..values.times import parse_time
from .arguments import parsed, timestamp

Progress = Callable[[str, int, int], None]


class Base:
    parts: tuple[ModuleType, ...] = ()  # the folders that `Vault` is made of, features among them

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        actor: str | None = None,
        clock: Callable[[], datetime] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        progress: Progress | None = None,
        lock_timeout: float = 15,
    ) -> None:
        """Open the vault at `path`, else at `MEM_VAULT`, else the nearest one above the current folder.

        `actor` (default `MEM_ACTOR`) is recorded with reads. `clock` replaces `MEM_NOW` and the real time.
        Page paths are taken from the vault's root, and also from `cwd` if that is given.
        `progress(label, done, total)` is called during long work.
        """
        self.root = _find_root(os.fspath(path or os.environ.get("MEM_VAULT", "")))
        self.actor = clean_actor(actor or os.environ.get("MEM_ACTOR"))
        self.clock = clock
        self.cwd = os.path.realpath(cwd) if cwd else None
        self.progress = progress
        self.lock_timeout = lock_timeout
        self.scanner: Scanner = scan
        self.by_agent = False  # set by hooks and agents' tools, whose work is no sign of a person
        self.within: tuple[str, ...] | None = None  # an agent's own projects: it selects from no other
        self.while_waiting: Callable[[], object] | None = None  # may raise, to stop a wait for the lock

    def now(self) -> float:
        if self.clock:
            return timestamp(self.clock())
        fixed = os.environ.get("MEM_NOW", "").strip()
        return parsed("MEM_NOW", fixed, parse_time) if fixed else time.time()

    def offered(self, name: str) -> list[Any]:
        """What features offer under a name, such as `CHECK`. The core knows them in no other way."""
        return [getattr(part, name) for part in self.parts if hasattr(part, name)]

    def stay_fresh(self) -> None:
        """For a process that stays up: where the system can say that no file has changed, walk none."""
        from ..disk.scanner import WatchingScanner  # no other command needs ctypes

        self.scanner = WatchingScanner()


def _find_root(given: str) -> str:
    if given:
        if not os.path.isdir(root := os.path.realpath(os.path.expanduser(given))):
            raise NoVaultError(f"No folder at {given}. `mem init` makes a vault.")
        if (outer := nearest_vault(root)) and outer != root and _belongs_to(outer, root):
            raise NoVaultError(
                f"{given} is part of the vault at {outer}, whose pins and links would be missed.\n"
                "Use that vault, or add this folder to its `ignore` setting."
            )
        return root
    if nearest := nearest_vault(os.path.realpath(".")):
        return nearest
    raise NoVaultError(
        f"No vault here or above. Run `mem init` in your notes folder, or give {param('vault')}."
    )


def _belongs_to(vault: str, folder: str) -> bool:
    page = os.path.relpath(folder, vault).replace(os.sep, "/") + "/page.md"
    return page.startswith(TRASH) or may_hold_page(vault, page, load_settings(vault).ignore)
