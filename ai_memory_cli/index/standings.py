"""What the catalogue's rows alone say of each live page, which is far quicker than loading the pages."""

from typing import NamedTuple

from .catalogue import LIVE, Catalogue


class Standing(NamedTuple):
    path: str
    tier: str | None
    pinned: bool
    unreadable: bool
    due: float | None  # when it goes cold
    expires: float | None


def standings(catalogue: Catalogue, folder: str) -> list[Standing]:
    """Of the pages whose paths start with `folder`."""
    query = f"SELECT {', '.join(Standing._fields)} FROM pages WHERE +kind = {LIVE} AND instr(path, ?) = 1"
    return list(map(Standing._make, catalogue.db.execute(query, (folder,))))
