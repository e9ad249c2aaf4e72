"""Which pages git would treat more openly in the trash than where they live.

Ignore rules and filters, such as git-crypt's, go by path, and so do not follow a page that moves.
"""

import os
from collections.abc import Collection, Mapping
from functools import cache

from ...domain.paths import TRASH
from ..files import folders_above
from .repository import fields, git, ignored, joined


def exposed(root: str, homes: Mapping[str, str]) -> dict[str, str]:
    """Given each place in the trash and the path of its page: the places that lose a guard, and which."""
    paths = {*homes, *homes.values()}
    unseen, filters = ignored(root, paths), _filters(root, paths)
    is_repository = cache(lambda folder: os.path.lexists(f"{root}/{folder}/.git"))
    found = {}
    for place, home in homes.items():
        if place in unseen:
            continue
        if home in unseen:
            found[place] = f"git ignores {home}"
        elif home in filters and filters[home] != filters.get(place):
            found[place] = f"git passes {home} through the filter `{filters[home]}`"
        elif any(map(is_repository, folders_above(home))):
            found[place] = f"{home} belongs to another repository"
    return found


def kept_out_of_git(root: str, paths: Collection[str]) -> set[str]:
    """The places of those pages that git would see deleted, and not moved, if they were trashed."""
    homes = {TRASH + path: path for path in paths}
    return ignored(root, homes) | exposed(root, homes).keys()


def _filters(root: str, paths: Collection[str]) -> dict[str, str]:
    parts = fields(git(root, "check-attr", "-z", "--stdin", "filter", stdin=joined(paths))) if paths else []
    rows = zip(parts[::3], parts[2::3], strict=True)
    return {path: name for path, name in rows if name not in ("unspecified", "unset")}
