"""The note that `sweep.report` names."""

import pytest

from .notes import on_posix

SETTINGS = """\
[sweep]
report = "Fading.md"
[[rules]]
match = "*"
tier = "episodic"
[[rules]]
match = "d*"
when_cold = "archive"
"""


@pytest.fixture
def notes(notes):
    notes.configure(SETTINGS)
    notes.page("diary.md", tier="semantic")
    return notes


def test_it_tells_what_goes_and_what_went_and_holds_nothing(notes):
    notes.write("daily/so (on).md", "Soon.\n", age=75)
    notes.write("daily/old.md", "Old.\n", age=200)
    notes.write("scrap.md", "Old.\n", age=200)
    notes.write("todo.md", "- [ ] ask [[Bo]] #work\n", age=200)
    notes.vault.sweep()
    text = notes.read("Fading.md")
    assert "- 2026-06-06, to the archive: [so (on)](daily/so%20%28on%29.md)" in text
    assert "archived: [old](Archive/daily/old.md)" in text and "trashed: scrap.md" in text
    assert "- [todo](todo.md): ask" in text and "[[" not in text and " #work" not in text
    assert notes.vault.links("daily/so (on).md").back == ()
    notes.wait(7)
    assert [page.path for page in notes.vault.sweep().archived] == ["daily/so (on).md"]


def test_it_is_written_only_when_it_differs_and_is_never_swept(notes):
    notes.vault.sweep(dry_run=True)
    assert not notes.has("Fading.md")
    notes.vault.sweep()
    file = notes.root / "Fading.md"
    before = file.read_bytes(), file.stat().st_mtime_ns
    notes.wait(4000)
    notes.vault.sweep()
    assert (file.read_bytes(), file.stat().st_mtime_ns) == before
    notes.vault.eject(yes=True)
    assert list(notes.snapshot()) == ["diary.md"]


@pytest.mark.parametrize("was_report", [False, True])
def test_it_never_overwrites_the_users_text(notes, was_report):
    if was_report:
        notes.vault.sweep()
    text = "My thoughts on [[old]].\n" + (notes.read("Fading.md") if was_report else "")
    notes.write("Fading.md", text)
    notes.write("old.md", "Old.\n", age=200)
    assert "text of your own" in notes.mem("sweep", "-q", code=1).stderr
    assert notes.read("Fading.md").endswith(text) and notes.has("old.md")


def test_an_editor_may_update_its_links_and_add_properties(notes):
    notes.write("a.md", "Soon.\n", age=75)
    notes.vault.sweep()
    (notes.root / "a.md").rename(notes.root / "b.md")
    text = notes.read("Fading.md").replace("[a](a.md)", "[b](b.md)")
    notes.write("Fading.md", f"---\ncssclasses: wide\n---\n{text}".replace("\n", "\r\n"))
    notes.write("c.md", "Soon.\n", age=75)
    assert not notes.vault.sweep().failed
    assert "cssclasses: wide" in notes.read("Fading.md") and "(c.md)" in notes.read("Fading.md")


@on_posix
def test_it_names_no_page_that_is_more_private(notes):
    for path in ("open.md", "ignored/secret.md", "closed/secret.md"):
        notes.write(path, "- [ ] see the doctor\n" if "secret" in path else "Soon.\n", age=75)
    notes.write("ignored/secret-2.md", "Old.\n", age=200)
    notes.page("agents-secret.md", age=75, project="shop@3f2a1c9b")
    notes.write(".gitignore", "/ignored/\n")
    (notes.root / "closed").chmod(0o700)
    for _ in range(2):
        notes.vault.sweep()
        text = notes.read("Fading.md")
        assert "open.md" in text and "secret" not in text and "doctor" not in text
        notes.wait(10)


def test_it_says_when_sweeps_have_stopped(notes):
    notes.configure(SETTINGS + '[[rules]]\nmatch = "renamed/"\npinned = true\n')
    notes.write("old.md", "Old.\n", age=200)
    notes.mem("sweep", "-q", code=3)
    assert "Sweeps are stopped" in notes.read("Fading.md")
    assert "Sweeps are stopped" in notes.mem("status").stdout


def test_it_warns_of_a_purge(notes):
    notes.configure('[sweep]\nreport = "Fading.md"')
    notes.page("old.md", age=200)
    notes.vault.sweep()
    assert "purged:" not in notes.read("Fading.md")
    notes.use(170)
    notes.vault.sweep()
    assert "- 2026-11-28, purged: old.md" in notes.read("Fading.md")


def test_a_postponed_purge_gives_no_day_that_has_passed(notes):
    """Such a day would say that sweeps are not running."""
    notes.configure('[sweep]\nreport = "Fading.md"')
    notes.page("old.md", age=200)
    notes.vault.sweep()
    notes.wait(200)
    assert notes.vault.sweep().postponed
    assert "- postponed, then purged: old.md" in notes.read("Fading.md")
