"""Front matter as people write it."""

import pytest

from ai_memory_cli import MemError

from .notes import ago, theirs

ALL_EPISODIC = '[[rules]]\nmatch = "*"\ntier = "episodic"'

READABLE = {
    "order and comments": "---\nzone: 1\n# why\narea:   'two'  # here\ntags: [tea, rice]\n---\nText\n",
    "awkward keys": "---\ncontent: x\n2024: y\non: no\ntime: 1:30\nday: 2024-13-45\n---\nText\n",
    "bom and crlf": "\ufeff---\r\ntitle: x\r\n---\r\nText\r\n",
    "blank lines first": "\n\n---\ntitle: x\n---\nText\n",
    "fence at the end": "---\ntitle: x\n---",
    "dots for a fence": "---\ntitle: x\n...\nText\n",
    "spaces after fences": "---  \ntitle: x\n--- \nText\n",
    "empty header": "---\n---\nText\n",
    "no header": "Text\n\n---\n\nMore",
    "no header, crlf": "\ufeffText\r\nMore\r\n",
    "empty file": "",
    "rule, paragraph, rule": "---\nA paragraph of prose.\n\n---\nMore.\n",
    "rule, list, rule": "---\n- one\n- two\n---\nMore.\n",
    "templates": "---\ncreated: {{date}}\ntags:\n  -\n  - a\nup: [[Home]]\n---\n",
    "indented": "---\n  title: x\n  more:\n    - y\n---\nText\n",
    "block scalar last": "---\nabout: |+\n  one: two\n\n---\nText\n",
    "their anchors": "---\na: &x [1, 2]\nb: *x\n---\nText\n",
    "their duplicates": "---\na: 1\na: 2\n---\nText\n",
    "wide characters": "---\ntitle: 🌱 日本語\npinned: no   # 🌱\nz: é\n---\nText\n",
}

UNREADABLE = {
    "---\ntitle: Plan: phase two\n---\n": (2, "invalid YAML"),
    "---\na: 1\ntitle: *draft*\n---\n": (3, "invalid YAML"),
    "---\ntitle: !%ED%A0%80\n---\n": (2, "invalid YAML"),
    "---\ntitle: *draft\n---\n": (2, "alias"),
    "---\ntags:\n\t- a\n---\n": (3, "tabs"),
    "---\npinned: true\nPinned: false\n---\n": (3, "twice"),
    "---\n<<<<<<< HEAD\npinned: true\n=======\n>>>>>>> b\n---\n": (2, "conflict"),
    "<<<<<<< HEAD\n---\npinned: true\n---\n=======\n>>>>>>> b\n": (1, "conflict"),
    "\n---\npinned: true\nText\n": (2, "closing"),
    "---\npinned:true\n---\n": (2, "key: value"),
    "---\npinned = true\n---\n": (2, "key: value"),
    "<!-- lint -->\n---\npinned: true\n---\n": (3, "outside the front matter"),
    "---\xa0\npinned: true\n---\n": (2, "outside the front matter"),
    "---\na: 1\n---\n---\ntier: working\n---\n": (5, "outside the front matter"),
    "- Text\npinned:: true\n": (2, "outside the front matter"),
    "---\rpinned: true\r---\r": (1, "CR"),
    "---\nsalience: .nan\n---\n": (2, "salience"),
    "---\nsalience: nan\n---\n": (2, "salience"),
    "---\nsalience: -1\n---\n": (2, "salience"),
    "---\naccess_count: -3\n---\n": (2, "access_count"),
    "---\naccess_count: 1.5\n---\n": (2, "access_count"),
    "---\na: 1\ntier: epsodic\n---\n": (3, "tier"),
    "---\ntier: [episodic, semantic]\n---\n": (2, "tier"),
    "---\npinned: maybe\n---\n": (2, "pinned"),
    "---\nupdated_at: 03/04/2026\n---\n": (2, "ambiguous"),
    "---\nexpires_at: 2030\n---\n": (2, "not a date"),
    "---\nexpires_at: March 2026\n---\n": (2, "not a date"),
    "---\nupdated_at: 2026-03-04 10:00 CST\n---\n": (2, "not a date"),
    f"---\ncreated_at: 2025-01-02T03:{'4' * 40}:05Z\n---\n": (2, "not a date"),
    "---\nfsrs_stability: 0\n---\n": (2, "fsrs_stability"),
    "---\nfsrs_difficulty: -2\n---\n": (2, "fsrs_difficulty"),
    "---\nfsrs_storage_strength: NaN\n---\n": (2, "fsrs_storage_strength"),
    "---\na: &x true\npinned: *x\n---\n": (3, "aliases"),
    "---\npinned: &x true\n---\n": (2, "anchors"),
    "---\na: &x {pinned: true}\n<<: *x\n---\n": (3, "merge"),
    "---\na: 1\nb: \x07\n---\n": (3, "control"),
    "---\npinned: true\n---\n".encode("utf-16"): (None, "not UTF-8"),
    "---\npinned: true\n---\n".encode("utf-16-le"): (None, "not UTF-8"),
    "---\ntitle: café\n---\n".encode("cp1252"): (2, "not UTF-8"),
}


@pytest.mark.parametrize("text", READABLE.values(), ids=READABLE)
def test_every_write_changes_only_our_keys(notes, text):
    file = notes.write("x.md", text)
    assert notes.vault.list().problems == ()
    for verb in (
        notes.vault.pin,
        notes.vault.touch,
        notes.vault.unpin,
        notes.vault.forget,
        notes.vault.restore,
    ):
        verb("x.md")
        data = (file if file.exists() else notes.root / ".trash/x.md").read_bytes()
        assert theirs(data) == theirs(text.encode())
        assert data.count(b"\r\n") in (0, data.count(b"\n"))
    assert (notes.info("x.md").access_count, notes.info("x.md").pinned) == (1, False)


@pytest.mark.parametrize(("text", "expected"), UNREADABLE.items(), ids=repr)
def test_a_page_in_doubt_is_reported_and_never_touched(notes, text, expected):
    notes.configure(ALL_EPISODIC)
    notes.write("x.md", text, age=900)
    before = notes.snapshot()
    report = notes.vault.sweep()
    [problem] = report.problems
    assert (problem.path, problem.line) == ("x.md", expected[0])
    assert expected[1] in problem.message
    assert report.kept == {"unreadable": 1}
    for verb in (notes.vault.pin, notes.vault.touch, notes.vault.forget):
        with pytest.raises(MemError, match=r"x\.md"):
            verb("x.md")
    assert notes.snapshot() == before


def test_one_bad_page_stops_no_other(notes):
    for number in range(50):
        notes.page(f"{number}.md", age=100)
    notes.write("bad.md", "---\ntitle: *draft*\n---\n")
    report = notes.json("sweep", "--yes")
    assert (len(report["trashed"]), len(report["problems"])) == (50, 1)


@pytest.mark.parametrize("lead", ["\ufeff", "\n\n", "\ufeff \r\n"])
@pytest.mark.parametrize(
    "pin", ["pinned: true", 'Pinned: "Yes"', "\xa0pinned: ON", "'pinned': 1", "pinned: [true]"]
)
def test_a_pin_is_seen_however_it_is_saved(notes, lead, pin):
    notes.write("x.md", f"{lead}---\r\ntier: episodic\r\n{pin}\r\n---\r\n", age=900)
    assert notes.reasons() == {"x.md": "pinned"}


def test_loose_spellings_equal_the_clean_one(notes):
    notes.write("a.md", f"---\ntier: episodic\nsalience: 0.5\nupdated_at: {ago(9)}\n---\n")
    notes.write(
        "b.md", f'---\nTier: Episodic\nsalience: "0.5"\naccess_count:\npinned:\nUPDATED_AT: "{ago(9)}"\n---\n'
    )
    assert vars(notes.info("a.md")) | {"path": "b.md", "title": "b"} == vars(notes.info("b.md"))


def test_a_value_changes_in_place_with_its_comment(notes):
    notes.write("x.md", "---\nPinned:   'no'  # ask first\naccess_count: # none yet\nz: 1\n---\n")
    notes.vault.pin("x")
    notes.vault.touch("x")
    assert notes.read("x.md").startswith(
        "---\nPinned:   true  # ask first\naccess_count: 1 # none yet\nz: 1\n"
    )


def test_a_list_of_actors_grows_in_its_own_style(notes):
    notes.write("x.md", "---\naccessed_by:\n  - phone  # old\n  - desk\n# end\n---\n")
    notes.as_actor("a: b, [c]").touch("x")
    assert notes.read("x.md").startswith(
        "---\naccessed_by:\n  - phone  # old\n  - desk\n  - 'a: b, [c]'\n# end\n"
    )


def test_a_header_that_cannot_be_spliced_is_refused(notes):
    file = notes.write("x.md", '---\n{"tier": "episodic"}\n---\n')
    with pytest.raises(MemError, match="key: value"):
        notes.vault.pin("x")
    assert file.read_text() == '---\n{"tier": "episodic"}\n---\n'


def test_a_write_that_changes_nothing_is_not_made(notes):
    file = notes.page("x.md", pinned="yes")
    before = file.stat()
    assert notes.vault.pin("x").changed == ()
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(
    ("text", "title", "tags"),
    [
        ("---\ntitle: no\ntags: [7, no, ~]\n---\n# Heading", "no", ("7", "no")),
        ("---\ntags: a, b\n---\nSome #c/d text\n\n## A *b* & `c`", "A b & c", ("a", "b", "c/d")),
        ("---\ntags: '#a #b'\n---\n```\n# not this #x\n```\n`#y` a#z #2024 [l](#w)", "x", ("a", "b")),
        ("#one\n\nTitle\n===\n- #two", "Title", ("one", "two")),
    ],
)
def test_titles_and_tags_are_the_text_as_written(notes, text, title, tags):
    notes.write("x.md", text)
    assert (notes.info("x.md").title, notes.info("x.md").tags) == (title, tags)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x" * (16 * 2**20 + 1), "16 MiB"),
        ("---\na: " + "é" * 140_000 + "\n---\n", "256 KiB"),
        ("---\n" + "a: b\n" * 200_000 + "---\n", "256 KiB"),
        ("---\na: " + "[" * 100_000 + "\n---\n", "deeper than 64"),
    ],
    ids=["page", "header", "far fence", "depth"],
)
def test_past_a_limit_a_page_is_a_problem(notes, text, cause):
    notes.write("x.md", text)
    assert cause in notes.vault.list().problems[0].message


def test_aliases_are_never_expanded(notes):
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 40))
    notes.write("x.md", f"---\na0: &a0 x\n{levels}tags: *a39\n---\n")
    assert notes.vault.pin("x").pages[0].pinned
