"""What a check finds."""

from typing import NamedTuple


class Finding(NamedTuple):
    kind: str
    path: str | None
    line: int | None
    message: str
    remedy: str
    needs_action: bool = False  # the others are notes: nothing is stuck, and nothing is at risk
