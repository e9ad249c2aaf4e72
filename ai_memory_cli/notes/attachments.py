"""The vault's files that are no pages: pictures, documents and the like."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ..core.values.links import resolve, tails
from ..core.values.page import Link
from ..core.values.paths import TRASH, fold, is_markdown, is_skipped_folder


class Attachments:
    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """This walks the vault, so it waits for a link that needs it."""
        named: dict[str, list[str]] = {}
        for folder, subfolders, files in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if not is_skipped_folder(name)]
            prefix = os.path.join(folder, "").removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")
            for path in (prefix + name for name in files if not is_markdown(name)):
                for name in ("/" + fold(path), *tails(fold(path))):
                    named.setdefault(name, []).append(path)
        return named

    def destinations(self, links: Iterable[Link]) -> dict[Link, list[str]]:
        """The files that each link reaches."""
        return {link: self._reached_by(link) for link in links}

    def _reached_by(self, link: Link) -> list[str]:
        """Where no file has a link's whole path, any file of that name may be meant."""
        names = resolve(link, self._named) or [tails(fold(link.target))[-1]]
        return [path for name in names for path in self._named.get(name, ())]


# Which of a vault's files may be handed out, to a browser say.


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
