"""Text marked `<private>`, in what the tools write and in packs. For the hooks, see test_hooks.py."""

import pytest

from ai_memory_cli import MemError


def test_an_agent_writes_none(notes):
    page = notes.vault.remember("Plan <private>zebra</private>", "Ship <private>zebra\nzebra</private> soon.")
    done = notes.vault.update(
        page.path, "<private>zebra", notes.vault.show(page.path).content_hash, append=True
    )
    assert page.redacted == done.redacted == ("private",)
    assert "zebra" not in page.path + notes.read(page.path) and "soon" in notes.read(page.path)


def test_an_agent_cannot_drop_the_users_own(notes):
    notes.page("a.md", "Ship <private>zebra</private> soon.")
    shown = notes.vault.show("a")
    with pytest.raises(MemError, match="would be lost"):
        notes.vault.update("a", shown.body.replace("soon", "late"), shown.content_hash)
    notes.vault.update("a", "late", shown.content_hash, old="soon")
    assert "Ship <private>zebra</private> late." in notes.read("a.md")


@pytest.mark.parametrize("query", [None, "salary", "launch"])
def test_no_pack_has_any_even_from_the_middle_of_a_long_stretch(notes, query):
    filler = "Plain words fill this line.\n\n" * 80
    notes.page(
        "a.md", f"The launch is near.\n\n<private>\n{filler}The salary is zebra.\n\n{filler}</private>"
    )
    pack = notes.vault.context(query)
    assert pack.parts and "zebra" not in pack.text and "Plain" not in pack.text
    assert query == "salary" or "The launch is near." in pack.text
