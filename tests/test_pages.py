"""new, edit, set and list."""

import sys

import frontmatter
import pytest

from ai_memory_cli import MemError

from .notes import NOW, ago


def test_a_new_page_is_plain_yaml_to_other_tools(notes):
    done = notes.mem("new", "Tea: it's 🌱", "--tag", "#a", "--tag", "no", stdin="Steep it.\n")
    assert "goes cold on 2026-08-20" in done.stdout
    post = frontmatter.loads(notes.read("tea-its.md"))
    assert post.content == "Steep it."
    assert len(post.metadata.pop("content_hash")) == 16
    assert post.metadata == {
        "title": "Tea: it's 🌱",
        "tags": ["a", "no"],
        "tier": "episodic",
        "salience": 1.0,
        "pinned": False,
        "created_at": NOW,
        "updated_at": NOW,
        "access_count": 0,
    }


def test_a_title_or_body_cannot_set_a_key(notes):
    page = notes.vault.new("x\n---\npinned: true", "---\npinned: true\ntier: working\n---\n")
    assert (notes.info(page.path).pinned, notes.info(page.path).tier) == (False, "episodic")
    assert notes.vault.show(page.path).body == "\n---\npinned: true\ntier: working\n---\n"


def test_new_never_overwrites_or_leaves_the_vault(notes):
    assert [notes.vault.new(title).path for title in ("X", "x", "../..", "हिन्दी")] == [
        "x.md",
        "x-2.md",
        "page.md",
        "हिन्दी.md",
    ]
    before = notes.snapshot()
    for path in (
        "x",
        "x.md",
        "../y.md",
        "/tmp/y.md",
        ".git/y.md",
        ".trash/",
        "x.md/y.md",
        "a\0.md",
        "n" * 300,
    ):
        with pytest.raises(MemError):
            notes.vault.new("Y", path=path)
    for body in ("a\0b", "\udce9", "x" * 2**24):
        with pytest.raises(MemError):
            notes.vault.new("Y", body)
    assert notes.snapshot() == before


def test_new_takes_its_tier_from_a_rule(notes):
    notes.vault.adopt("facts/", "semantic")
    page = notes.vault.new("X", path="facts/", ttl="7d")
    assert (page.path, page.tier, page.salience, (page.expires_at - NOW).days) == (
        "facts/x.md",
        "semantic",
        2,
        7,
    )
    assert notes.vault.new("Y", path="facts", tier="working").pinned


def test_set_moves_only_a_default_salience(notes):
    notes.page("default.md", salience=1)
    notes.page("chosen.md", salience=1.5, expires_at=ago(-5))
    changes = notes.vault.set("default", "chosen", tier="semantic", ttl="none")
    assert [(page.salience, page.expires_at) for page in changes.pages] == [(2, None), (1.5, None)]


def test_one_wrong_name_fails_in_part(notes):
    notes.page("x.md")
    before = notes.snapshot()
    assert notes.json("pin", "x", "--dry-run")["changed"] == ["x.md"]
    assert notes.snapshot() == before
    result = notes.json("pin", "missing", "x", code=1)
    assert (result["changed"], result["problems"][0]["path"]) == (["x.md"], "missing")


def editor(code):
    return {"EDITOR": f'"{sys.executable}" -c "import sys; file = sys.argv[1]; {code}"'}


def test_edit_records_a_change_and_counts_a_read_either_way(notes):
    before = notes.page("x.md", age=100).read_bytes()
    assert "No change" in notes.mem("edit", "x", env=editor("pass")).stdout
    assert (notes.read("x.md").encode(), notes.info("x.md").access_count) == (before, 1)
    notes.wait(1)
    notes.mem("edit", "x", env=editor("open(file, 'a').write('More.')"))
    assert (notes.info("x.md").updated_at, notes.info("x.md").access_count) == (notes.now, 2)


def test_edit_keeps_what_was_typed_and_can_mend_a_page(notes):
    notes.page("x.md")
    broken = notes.mem("edit", "x", env=editor(r"open(file, 'wb').write(b'---\na: b: c\n---\n')"), code=1)
    assert "x.md:2" in broken.stderr
    assert notes.read("x.md") == "---\na: b: c\n---\n"
    notes.mem("edit", "x", env=editor("open(file, 'w').write('Plain.')"))
    assert notes.read("x.md") == "Plain."


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "fact soon pin plain cold"),
        (["--tier", "Semantic"], "fact"),
        (["--tag", "#work"], "soon cold"),
        (["--tag", "work", "--tag", "x"], "cold"),
        (["--path", "a/"], "soon"),
        (["--pinned"], "pin"),
        (["--cold"], "cold"),
        (["--cold-within", "14d"], "soon cold"),
        (["--cold", "--at", "+14d"], "soon cold"),
        (["--sort", "title", "--reverse", "-n", "2"], "soon plain"),
        (["--cold", "--tier", "none"], "plain"),
    ],
)
def test_filters_and_order(notes, options, expected):
    notes.page("fact.md", tier="semantic", tags="workshop")
    notes.page("a/soon.md", "#work/hiring", age=70)
    notes.page("plain.md", age=95, tier=None)
    notes.page("pin.md", age=90, pinned=True)
    notes.page("cold.md", age=100, tags="[Work, x]")
    assert [page["title"] for page in notes.json("list", *options)["pages"]] == expected.split()


@pytest.mark.parametrize("model", ["decay", "fsrs"])
def test_a_short_list_is_the_start_of_the_whole(notes, model):
    for number in range(12):
        notes.page(f"{number}.md", age=number // 2 * 30)
    notes.vault.show("11")
    whole = notes.vault.list(model=model).pages
    assert notes.vault.list(model=model, limit=5).pages == whole[:5]
    assert "11.md" in [page.path for page in whole[:5]]
    assert notes.vault.list(model=model, cold=True).pages == whole[-5:]
