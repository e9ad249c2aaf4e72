"""Everything a user can cause. Each error says what, where, and the next step."""

import re
from collections.abc import Callable
from typing import NamedTuple

_PARAMETER = "\x02(\\w+)\x03"


def param(name: str) -> str:
    """Marks a parameter's name in an error's message, so that each face can spell it in its own way."""
    return f"\x02{name}\x03"


CANNOT_OPEN = "cannot be read"  # opens the message for a file or a folder that the system will not give


class Problem(NamedTuple):
    """Something wrong with one page. It never stops the other pages."""

    path: str
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


class MemError(Exception):
    """The base of mem's errors. `code` is the name that JSON output gives it."""

    code = "failed"
    exit_code = 1

    def __str__(self) -> str:
        return self.spelled(lambda name: f"`{name}`")

    def spelled(self, spell: Callable[[str], str]) -> str:
        """The message, with the parameters that it names as `spell` gives them."""
        return re.sub(_PARAMETER, lambda found: spell(found[1]), super().__str__())

    @property
    def parameter(self) -> str | None:
        """The first parameter that the message names."""
        return next(iter(re.findall(_PARAMETER, super().__str__())), None)


class UsageError(MemError):
    code = "usage"
    exit_code = 2


class SettingsError(UsageError):
    code = "settings"


class NoVaultError(UsageError):
    code = "no-vault"


class NotFoundError(MemError):
    code = "not-found"


class AmbiguousError(MemError):
    code = "ambiguous"


class LockedError(MemError):
    code = "locked"
    exit_code = 4


class PageError(MemError):
    """One page cannot be read, written or moved."""

    code = "page"

    def __init__(self, path: str, message: str, line: int | None = None) -> None:
        self.problem = Problem(path, line, message)
        super().__init__(str(self.problem))


class ChangedError(PageError):
    """Someone else wrote to the page first. Nothing is lost, and trying again is safe."""

    code = "changed"


class UnreadableError(ValueError):
    """Text that cannot be read with certainty. The caller knows the path and adds it."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line
