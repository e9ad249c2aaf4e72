"""What `git resolve` has set out to do, so that a run which was cut short is finished and not repeated.

Merging a page a second time would count the other side's reads twice. The journal holds no page's text.
"""

import json
import os
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from .. import files
from .conflicts import Stages

_NAME = "resolving.jsonl"


class Version(NamedTuple):
    path: str
    digest: str

    @classmethod
    def of(cls, path: str, data: bytes) -> "Version":
        return cls(path, sha256(data).hexdigest())

    def is_in(self, root: str) -> bool:
        with suppress(FileNotFoundError), open(f"{root}/{self.path}", "rb") as file:
            return Version.of(self.path, file.read()) == self
        return False


class Steps(NamedTuple):
    """One conflict's, in their order."""

    created: Version | None
    written: Version
    deleted: Version | None
    old: str | None  # a path that is only staged


class Journal:
    def __init__(self, root: str, unmerged: dict[str, Stages]) -> None:
        self._root, self._unmerged, self._file = root, unmerged, f"{root}/{files.LOCAL}/{_NAME}"
        self.begun: dict[str, Steps] = {}  # by the path in conflict
        with suppress(FileNotFoundError), open(self._file, "rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):  # half a line
                    path, stages, (created, written, deleted, old) = json.loads(line)
                    if unmerged.get(path) == Stages(*stages):  # else it was another merge's
                        self.begun[path] = Steps(
                            created and Version(*created),
                            Version(*written),
                            deleted and Version(*deleted),
                            old,
                        )

    def add(self, path: str, steps: Steps) -> None:
        files.append(self._root, _NAME, b"\n" + json.dumps([path, self._unmerged[path], steps]).encode())

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._file)
