"""No text leaves the disk without grounds, no private word reaches git, and plain old pages do go."""

import os

import pytest

from .grounds.life import Life
from .notes import needs, on_posix


@on_posix
@pytest.mark.parametrize("seed", range(4))
def test_years_of_ordinary_events(tmp_path, monkeypatch, seed):
    needs("git")
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):  # so that they are put back afterwards
        monkeypatch.setenv(name, os.environ["MEM_NOW"])
    life = Life(tmp_path, seed)
    try:
        life.live()
    finally:
        print("\n".join(life.story[-60:]))
    assert min(life.oracle.seen[what] for what in ("trashed", "purged", "archived")) > 0
