"""What went to the trash, came back or was purged on this machine. It holds no page's text."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from .files import local_folder


class Logged(NamedTuple):
    at: float
    action: str  # trashed, restored, revived or purged
    path: str  # outside the trash
    reason: str | None


def append(root: str, events: Iterable[Logged]) -> None:
    """Needs the vault's lock."""
    with open(f"{local_folder(root)}/log.jsonl", "ab") as file:
        file.write("".join(f"\n{json.dumps(event._asdict())}" for event in events).encode())
