"""What an agent is told of other projects when it has not asked for them."""

import pytest

from ai_memory_cli import MemError


def test_no_page_of_another_project_is_named_to_an_agent(notes):
    notes.vault.within = ("billing@0123abcd",)
    notes.vault.remember("Tabs", "Use tabs.", project="global", tier="episodic")
    for title in ("Acme merger", "Acme gone"):
        notes.vault.remember(title, "See [[tabs]].", tier="episodic")
    notes.vault.forget("Acme gone")
    assert "acme-gone" in repr(notes.vault.status(at="+900d")) and notes.vault.read("tabs").backlinks
    notes.vault.within = ("shop@4567abcd",)
    status = notes.vault.status(at="+900d")
    assert [page.path for page in status.sweep.trashed] == ["tabs.md"]
    with pytest.raises(MemError) as error:
        notes.vault.read("acm merger")
    assert "acme" not in f"{status} {notes.vault.read('tabs')} {error.value}".lower()
