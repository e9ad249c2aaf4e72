"""Which of a vault's files may be handed out, to a browser say."""

import os
from pathlib import Path

from ..domain.paths import TRASH


def visible_file(root: str, path: str) -> Path | None:
    """The regular file at a path from the root, unless it is hidden, or a symlink leads to one that is."""
    try:
        if not _is_visible(path.replace("\\", "/")):
            return None
        file = Path(root, path).resolve(strict=True)
        return file if _is_visible(file.relative_to(root).as_posix()) and file.is_file() else None
    except (OSError, RuntimeError, ValueError):  # missing, a loop of symlinks, or outside the vault
        return None


def _is_visible(path: str) -> bool:
    if os.name == "nt" and ":" in path:  # another drive, or a file's hidden stream
        return False
    return all(part and not part.startswith(".") for part in path.removeprefix(TRASH).split("/"))
