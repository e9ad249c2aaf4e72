"""A page that fails to move to the archive keeps the pages that it links to by a relative path."""

from ai_memory_cli import Vault

from .test_moving import ARCHIVING

TEXTS = {
    "journal/a.md": "[b](b.md), [Ann](../ann.md)\n",
    "journal/b.md": "[a](a.md)\n",
    "journal/c.md": "Alone.\n",
    "journal/d.md": "[b](b.md)\n",
    "journal/e.md": "[a](a.md)\n",
}


def test_a_save_in_mid_sweep_breaks_no_link(notes):
    notes.configure(ARCHIVING)
    notes.write("ann.md", "Ann.\n")
    for path, text in TEXTS.items():
        notes.write(path, text, age=300)

    def editor(label, done, total):
        if (label, done) == ("Archiving", 0):
            notes.write("journal/d.md", "[b](b.md), and more.\n")

    report = Vault(notes.root, clock=notes.vault.clock, progress=editor).sweep()
    assert [page.path for page in report.archived] == ["journal/c.md", "journal/e.md"]
    assert [notes.read(path) for path in list(TEXTS)[:2]] == list(TEXTS.values())[:2]
    assert notes.read("Archive/journal/e.md") == "[a](../../journal/a.md)\n"
    assert "journal/b.md stays too, because journal/d.md links to it." in str(report.problems)
    assert sorted(event.path for event in notes.vault.log().events) == ["journal/c.md", "journal/e.md"]
