"""What a `Vault` is made of, before its methods: a folder, a clock, who is asking, and argument checks."""

import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from types import ModuleType
from typing import Any

from ..config import load_settings
from ..disk.locations import nearest_vault
from ..disk.scan import Scanner, may_hold_page, scan
from ..values.errors import NoVaultError, UsageError, param
from ..values.page import clean_actor
from ..values.paths import TRASH
from ..values.times import FIRST, LAST, parse_duration, parse_time, to_datetime

Moment = str | datetime  # text is a date, a time, or `+90d`
Duration = str | timedelta  # text is `12h`, `7d`, `2w` or `1y`
Many = str | Sequence[str]
Progress = Callable[[str, int, int], None]


# Checking what a caller gives. `name` is the parameter to blame.


def as_tuple(value: Many | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value.lower() not in choices:
        raise UsageError(f"{param(name)}: `{value}` is not one of {', '.join(choices)}.")
    return value.lower()


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 0:
        raise UsageError(f"{param('limit')}: `{limit}` is not a whole number from 0 up.")
    return limit


def parsed(blamed: str, text: str, parse: Callable[[str], float]) -> float:
    try:
        return parse(text.strip())
    except ValueError as error:
        raise UsageError(f"{blamed}: `{text}` {error}.") from None


def timestamp(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def seconds_in(duration: Duration, name: str) -> float:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    return parsed(param(name), duration, parse_duration)


def later(now: float, duration: Duration, name: str) -> float:
    if (moment := now + seconds_in(duration, name)) > LAST:
        raise UsageError(f"{param(name)}: `{duration}` reaches past the year 9999.")
    return moment


def time_ahead(now: float, at: Moment, name: str) -> float:
    """A time, or `+90d` from now."""
    if isinstance(at, datetime):
        return timestamp(at)
    span = re.fullmatch(r"\+(.*)|(\d+[a-z]+)", at)
    return later(now, span[1] or span[2] or "", name) if span else parsed(param(name), at, parse_time)


def time_ago(now: float, since: Moment | Duration, name: str) -> float:
    """A time, or `7d` ago."""
    if isinstance(since, datetime):
        return timestamp(since)
    if isinstance(since, timedelta) or re.fullmatch(r"[\d.]+ ?[A-Za-z]+", since.strip()):
        return max(FIRST, now - seconds_in(since, name))
    moment = parsed(param(name), since, parse_time)
    if parse_time(since.strip(), end_of_day=True) > moment:  # a date with no time is the user's own day
        with suppress(ValueError, OverflowError, OSError):  # a year that the system has no zone for
            return to_datetime(moment).replace(tzinfo=None).timestamp()
    return moment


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
