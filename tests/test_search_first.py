"""The two ways in which the index is first built: with the catalogue, or after it."""

import pytest

from ai_memory_cli.core.cache.database import cache_file, discard
from ai_memory_cli.core.disk import parallel
from ai_memory_cli.core.pages import read
from ai_memory_cli.core.run.refresh import _RowMaker

from .test_search import found


@pytest.mark.parametrize("in_git", [False, True])
def test_the_first_search_reads_each_page_once(notes, monkeypatch, in_git):
    notes.page("a.md", "A heron.")
    notes.write("b.md", "An egret.")
    if in_git:
        notes.git("init")
        notes.commit()
    monkeypatch.setattr(_RowMaker, "_is_racy", lambda self, status: False)
    monkeypatch.setattr(read, "reread", lambda root, note: pytest.fail(f"{note.path} was read again"))
    assert (found(notes, "heron"), found(notes, "egret")) == (["a.md"], ["b.md"])


def test_many_pages_give_the_same_hits_either_way(notes):
    for number in range(parallel.WORTH_FORKING + 1):
        notes.write(f"{number}.md", f"Bird{number % 97}x, and a heron." + " More words." * (number % 5))
    asked = ("search", "bird7x", "-n", 30, "--no-track")
    together = notes.json(*asked)
    assert len(together["hits"]) == 21
    discard(cache_file(notes.vault.root))
    notes.mem("list")
    assert notes.json(*asked) == together
