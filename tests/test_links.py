"""A cold page stays while a kept page links to it."""

import pytest

TARGET = "a/b/Café note.md"


@pytest.fixture
def reason(notes):
    def with_source(text, path="a/source.md", **keys):
        notes.page(TARGET, "# The Title", age=100, aliases="[Other name]")
        notes.page(path, text, **keys)
        assert len(notes.vault.sweep(dry_run=True).trashed) == list(notes.reasons().values()).count("cold")
        return notes.reasons()[TARGET]

    return with_source


@pytest.mark.parametrize(
    "text",
    [
        "[[Café note]]",
        "[[cafe\u0301 NOTE]]",
        "[[a/b/Café note]]",
        "[[b/Café note.md]]",
        "[[./b/Café note]]",
        "[[Café note#Heading|shown]]",
        "[[Café note^block]]",
        "![[Café note]]",
        "[[other name]]",
        "[[The Title]]",
        "[[shown|Café note]]",
        "| [[Café note\\|shown]] |",
        "- item\n    - [[Café note]]",
        "# Links\n\t- [[other]]\n\t- [[Café note]]",
        "<details>\n[[Café note]]\n</details>",
        "Note[^1]\n\n[^1]: [[Café note]]",
        "[text](b/Caf%C3%A9%20note.md#part)",
        "[text](<../a/b/Café note.md> 'title')",
        "[text](/a/b/Café%20note.md)",
        "[text](Café%20note.md)",
        "[text][ref]\n\n[ref]: b/Café%20note.md",
    ],
)
def test_links_that_protect(reason, text):
    assert reason(text) == "linked"


@pytest.mark.parametrize(
    "text",
    [
        "Café note",
        "`[[Café note]]`",
        "```\n[[Café note]]\n```",
        "~~~md\n[text](b/Café%20note.md)\n~~~",
        "Text\n\n    [[Café note]]",
        "[[c/Café note]]",
        "[[source|Café note]]",
        "[text](../Café%20note.md)",
        "[text](https://example.com/Café%20note.md)",
    ],
)
def test_what_does_not_protect(reason, text):
    assert reason(text) == "cold"


def test_links_in_properties_protect_and_plain_paths_do_not(reason):
    assert reason("", up='"[[Café note]]"') == "linked"
    assert reason("", up='"[text](b/Café%20note.md)"') == "linked"
    assert reason("", sources=f"[{TARGET}]") == "cold"


def test_a_relative_link_prefers_the_page_beside_it(notes, reason):
    notes.page("a/Café note.md")
    assert reason("[text](Café%20note.md)") == "cold"


@pytest.mark.parametrize("keys", [{"tier": None}, {"tier": "semantic"}, {"pinned": True}, {"tier": "typo"}])
def test_any_kept_page_protects_however_old(notes, reason, keys):
    assert reason("[[Café note]]", age=900, **keys) == "linked"
    assert notes.vault.explain(TARGET).linked_from == "a/source.md"


def test_protection_goes_one_step(notes):
    notes.page("warm.md", "[[one]]")
    notes.page("one.md", "[[two]]", age=100)
    notes.page("two.md", "[[two]] [[three]]", age=100)
    notes.page("three.md", "[[two]]", age=100)
    assert [page.path for page in notes.vault.sweep(dry_run=True).trashed] == ["three.md", "two.md"]
    assert notes.vault.explain("two").reason == "cold"


@pytest.mark.parametrize(
    "settings", ["[sweep]\nkeep_linked = false", '[[rules]]\nmatch = "source.md"\nkeeps_links = false']
)
def test_protection_can_be_switched_off(notes, reason, settings):
    notes.configure(settings)
    assert reason("[[Café note]]") == "cold"


def test_names_as_dendron_and_logseq_write_them(notes):
    for path in ("topic.cli.md", "area___part.md", "Project: X.md"):
        notes.page(path, age=100)
    notes.page("source.md", "[[source|topic.cli#a]] [[area/part]] [[Project: X]]")
    assert notes.vault.sweep(dry_run=True).kept == {"warm": 1, "linked": 3}
    assert notes.vault.show("topic.cli").backlinks == ("source.md",)


def test_a_dotted_label_does_not_take_the_place_of_its_target(notes):
    for path in ("Node notes.md", "Node.js.md"):
        notes.page(path, age=100)
    notes.page("source.md", "[[Node notes|Node.js]]")
    assert notes.reasons()["Node notes.md"] == "linked"


def test_logseq_properties_name_a_page(notes):
    notes.page("one.md", "title:: Real/Name\nalias:: [[First]], second one\ntags:: a b, c\n\n- Text", age=100)
    for link in ("[[real/name]]", "[[first]]", "[[second one]]"):
        notes.page("source.md", link)
        assert notes.reasons()["one.md"] == "linked"
    assert notes.info("one.md").tags == ("a b", "c")


def test_a_heading_that_pages_share_names_none_of_them(notes):
    for age in (0, 100, 200):
        notes.page(f"{age}.md", "# Journal\n[[Journal]]", age=age)
    assert notes.vault.sweep(dry_run=True).kept == {"warm": 1}


def test_review_leaves_out_what_a_link_keeps(notes):
    notes.page("source.md", "[[cold]] [[soon]]")
    for name, age in {"cold": 100, "soon": 75, "alone": 75}.items():
        notes.page(f"{name}.md", age=age)
    assert [page.path for page in notes.vault.at_risk()] == ["alone.md"]


def test_a_link_at_the_end_of_a_very_long_page_protects(reason):
    assert reason("*a* b\n" * 400_000 + "[[Café note]]") == "linked"


def test_an_alias_that_is_an_address_takes_no_other_page_s_path(notes):
    notes.page("moved.md", age=300, aliases="[/kiln, /old/glaze/]")
    notes.page("kiln.md", age=300)
    notes.page("home.md", "[a](/kiln.md)", tier="semantic")
    assert [page.path for page in notes.vault.sweep(dry_run=True).trashed] == ["moved.md"]
    notes.page("home.md", "[a](/old/glaze/)", tier="semantic")
    assert [page.path for page in notes.vault.sweep(dry_run=True).trashed] == ["kiln.md"]
