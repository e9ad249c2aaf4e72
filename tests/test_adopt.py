"""Rules by tag and by property, and taking a rule out."""

import pytest

from ai_memory_cli import NotFoundError, UsageError


@pytest.fixture(autouse=True)
def pages(notes):
    notes.configure("# Mine.\n[decay]\nsigma = 0.5  # mine too\n")
    notes.write("a/tagged.md", "#keep/well\n", age=100)
    notes.write("a/public.md", "---\npublish: true\n---\n", age=100)
    notes.write("a/private.md", "---\npublish: false\n---\n", age=100)
    notes.write("b/tagged.md", "#keep\n", age=100)


def test_a_tag_or_a_property_can_pin_or_give_a_tier(notes):
    assert notes.vault.adopt("a/").cold == 3
    pinned = notes.json("adopt", "--tag", "#keep", "--pin")
    assert (pinned["matched"], pinned["tier"], pinned["pinned"], pinned["cold"]) == (2, None, True, 0)
    assert (
        "`publish: true` are semantic"
        in notes.mem("adopt", "--property", "publish", "--tier", "semantic").stdout
    )
    assert notes.vault.adopt("b/", tag="keep", dry_run=True).matched == 1
    assert [page.path for page in notes.vault.sweep().trashed] == ["a/private.md"]


def test_remove_gives_back_the_file_as_it_was(notes):
    before = notes.snapshot()
    notes.vault.adopt("a/")
    notes.vault.adopt(tag="keep", pin=True)
    with_rules = notes.snapshot()
    preview = notes.vault.adopt(tag="Keep", remove=True, dry_run=True)
    assert (preview.overridden, preview.cold, notes.snapshot()) == (("a/tagged.md",), 1, with_rules)
    notes.vault.adopt(tag="keep", remove=True)
    assert "Removed a rule: pages that match a/ are episodic" in notes.mem("adopt", "a", "--remove").stdout
    assert notes.snapshot() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '[[rules]]\r\nmatch = "a/"\r\n\r\n# Why b.\r\n[[rules]]\r\nmatch = "b/"',
            '\r\n# Why b.\r\n[[rules]]\r\nmatch = "b/"',
        ),
        ('rules = [{match = "a/"}, {match = "b/"}]\n', 'rules = [{match = "b/"}]\n'),
    ],
)
def test_remove_keeps_the_other_rules_and_their_comments(notes, before, after):
    notes.configure(before)
    notes.vault.adopt("a/", remove=True)
    assert notes.read(".mem/config.toml") == after


def test_remove_takes_only_the_rule_that_is_named(notes):
    notes.vault.adopt("a/", "semantic")
    notes.vault.adopt("a/", pin=True)
    notes.vault.adopt("a/", tag="keep")
    for wrong in ({"pattern": "b/"}, {"tag": "keep"}, {"pattern": "a/", "tier": "episodic"}):
        with pytest.raises(NotFoundError):
            notes.vault.adopt(**wrong, remove=True)
    with pytest.raises(UsageError):
        notes.vault.adopt(remove=True)
    notes.vault.adopt("a/", pin=True, remove=True)
    assert notes.vault.config()["rules"] == [
        {"match": "a/", "tier": "semantic"},
        {"match": "a/", "tag": "keep", "tier": "episodic"},
    ]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("daily/", "Daily/"), ("WORK/daily", "Work/Daily"), ("/work/**/*.md", "/Work/**/*.md")],
)
def test_a_pattern_in_the_wrong_letter_case_adds_no_rule_and_offers_the_spelling(notes, typed, meant):
    notes.write("Work/Daily/x.md", "Text.")
    before = notes.snapshot()
    with pytest.raises(NotFoundError) as caught:
        notes.vault.adopt(typed, pin=True)
    assert f"`{meant}`" in str(caught.value) and notes.snapshot() == before
    assert (notes.vault.adopt(meant).matched, notes.vault.adopt("still-to-come/").matched) == (1, 0)


def test_a_pin_takes_pages_out_of_those_that_go_to_the_archive(notes):
    notes.write("daily/trips/rome.md", "A day.\n", age=200)
    assert notes.vault.adopt("daily/", archive=True).to_archive == 1
    assert notes.vault.adopt("daily/trips/", pin=True).to_archive == 0


@pytest.mark.parametrize("folder", ["!Inbox/", "#Inbox/"])
def test_a_folder_may_have_a_name_that_sorts_first(notes, folder):
    notes.write(f"{folder}a.md", "Text.\n", age=100)
    assert notes.vault.adopt(folder).matched == 1
    assert [page.path for page in notes.vault.sweep().trashed] == [f"{folder}a.md"]
    assert notes.vault.sweep().notice is None  # the folder is empty, and has not been renamed
    assert notes.vault.adopt(folder, remove=True).removed
