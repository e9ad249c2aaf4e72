"""The pages that a sparse checkout leaves out. Their links cannot be seen."""

import os
from contextlib import suppress

from ..scan import may_hold_page
from .repository import GitError, ask, fields, git, in_repository


def left_out(root: str, ignore: tuple[str, ...] = ()) -> list[str]:
    """Empty where the checkout is whole, or git cannot be asked."""
    with suppress(GitError):
        if in_repository(root) and ask(root, "config", "--bool", "core.sparseCheckout")[1].strip() == b"true":
            skipped = (row[2:] for row in fields(git(root, "ls-files", "-t", "-z")) if row[0] == "S")
            absent = (path for path in skipped if not os.path.lexists(f"{root}/{path}"))
            return [path for path in absent if may_hold_page(root, path, ignore)]
    return []
