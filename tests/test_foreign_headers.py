"""Headers and keys that are someone else's: read like any other, and never written."""

from datetime import UTC, datetime
from hashlib import sha256

import pytest

from ai_memory_cli import MemError
from ai_memory_cli.core.pages.read import parse_page

from .notes import ago

FIELDS = 'title: Kiln log\ntags: [clay, heat]\naliases: [oven]\ndate: 2024-03-04\nup: "[[Studio]]"\n'
TOML = 'title = "Kiln log"\naliases = ["oven"]\ndate = 2024-03-04\nup = "[[Studio]]"\n'
JSON = '"title": "Kiln log",\n"tags": ["clay", "heat"], "aliases": ["oven"],\n'
JSON += '"date": "2024-03-04", "up": "[[Studio]]"\n'
LOGSEQ = "title:: Kiln log\ntags:: clay, [[heat]]\nalias:: oven\ndate:: 2024-03-04\nup:: [[Studio]]\n"
HEADERS = {
    "logseq": LOGSEQ,
    "logseq, as a block": "- " + LOGSEQ.replace("\n", "\n  "),
    "toml": f'+++\n{TOML}tags = ["clay", "heat"]\n+++\n',
    "toml after a blank line": f'\n+++\n{TOML}[taxonomies]\ntags = ["clay", "heat"]\n+++\n',
    "toml, named": f'---toml\n{TOML}tags = ["clay", "heat"]\n---\n',
    "toml between dashes": f'---\n{TOML}tags = ["clay", "heat"]\n---\n',
    "yaml, named": f"---yaml\n{FIELDS}---\n",
    "yaml with a comment": f"--- # notes\n{FIELDS}---\n",
    "yaml with a directive": f"%YAML 1.1\n---\n{FIELDS}...\n",
    "yaml between words": f"= yaml =\n{FIELDS}= yaml =\n",
    "yaml with no first fence": f"{FIELDS}---\n",
    "yaml in flow style": "---\n{" + FIELDS.replace("\n", ", ") + "}\n---\n",
    "json": f"{{\n{JSON}}}\n",
    "json, named": f"---json\n{{{JSON}}}\n---\n",
    "json between dashes": f"---\n{{{JSON}}}\n---\n",
    "json between semicolons": f";;;\n{JSON};;;\n",
    "json above semicolons": f"{JSON};;;\n",
    "multimarkdown": "Title: Kiln log\nTags: clay, heat\nAlias: oven\nDate: 2024-03-04\nUp: [[Studio]]\n",
    "org": "#+TITLE: Kiln log\n#+tags: clay heat\n#+alias: oven\n#+date: 2024-03-04\n#+up: [[Studio]]\n",
}
ODD = [
    "+++\nnot toml\n+++\n",
    "+++\ntitle = 'never closed'\n",
    "+++\npinned = true\n+++\n",
    "title:: x\npinned:: true\n",
    "icon::\n",
    "+++\rdraft = true\r+++\r",
    '{"title": "half written\n',
    '{"title": "\\ud83d"}',
    "---js\n{title: 'x', date: new Date()}\n---\n",
    "% A title\n% An author\n\nText",
    "<!--\n.. title: Kiln\n-->\n",
    "---\n{tier: episodic, updated_at: 2024-01-05}\n---\n",
    "---\n{}\n---\n",
    "---\n? pinned\n: false\n---\n",
    "---\na: " + "x" * 261_000 + "\n---\n",
    "+++\n" + "a." * 15_000 + "a = 1\n+++\n",
    '{"a":' * 20_000,
]
PROSE = [
    "Date: 4 May\nPresent: all\n\nMinutes",
    "Title: Dune\n\nA book.",
    "std::vector is a type",
    "{{date}}\n",
    "%% a comment %%\n",
    "- Text\n  id:: 1\n",
    "---\nhttps://example.com\n---\n",
    "--- a dash or three ---\n",
]
EPISODIC = '[[rules]]\nmatch = "*"\ntier = "episodic"'


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "crlf"]
)
@pytest.mark.parametrize("header", HEADERS.values(), ids=HEADERS)
def test_another_header_is_read_like_ours(notes, header, saved):
    data = saved(f"{header}\nFired today.\n").encode()
    note = parse_page("x.md", data).note
    assert (note.title, note.tags, note.aliases) == ("Kiln log", ("clay", "heat"), ("oven",))
    assert note.created == datetime(2024, 3, 4, tzinfo=UTC).timestamp()
    assert note.unwritable and not note.problem
    notes.write("x.md", data)
    notes.page("Studio.md")
    assert "Studio.md" in notes.vault.links("oven").out


@pytest.mark.parametrize("text", [*HEADERS.values(), *ODD], ids=lambda text: repr(text[:30]))
def test_a_command_that_names_it_says_why_it_cannot_write(notes, text):
    notes.configure(EPISODIC)
    notes.write("x.md", text, age=900)
    before = notes.snapshot()
    assert notes.vault.list().problems == ()
    for verb in (notes.vault.pin, notes.vault.forget):
        with pytest.raises(MemError, match=r"x\.md.*because it.*rule.*can pin it"):
            verb("x.md")
    assert notes.snapshot() == before


def test_sweeps_keep_such_pages_quietly_and_the_dry_run_agrees(notes):
    notes.configure(EPISODIC)
    texts = [*HEADERS.values(), *ODD, "---\n{expires_at: 2024-01-05, tier: episodic}\n---\n"]
    for number, text in enumerate(texts):
        notes.write(f"{number}.md", text, age=900)
    before = notes.snapshot()
    preview = notes.vault.sweep(dry_run=True)
    assert (preview.kept, preview.problems) == ({"unwritable": len(texts)}, ())
    assert notes.vault.sweep() == preview._replace(dry_run=False)
    assert notes.vault.search("kiln").hits and notes.vault.show("0").body
    for _ in range(2):
        done = notes.mem("sweep", "-q")
        assert done.stdout + done.stderr == ""
    assert notes.snapshot() == before


@pytest.mark.parametrize("name", ["logseq", "toml after a blank line", "yaml, named", "json"])
def test_doctor_finds_a_header_that_was_stacked_on_another(notes, name):
    ours = f"---\nupdated_at: {ago(9)}\naccess_count: 1\ncontent_hash: 0123456789abcdef\n---\n"
    notes.write("stacked.md", ours + HEADERS[name])
    notes.write("whole.md", HEADERS[name])
    notes.write("plain.md", ours + "Text\n")
    notes.vault.new("Made by mem", HEADERS[name])
    found = [f for f in notes.vault.doctor().findings if f.kind == "stacked-header"]
    assert [(f.path, f.needs_action) for f in found] == [("stacked.md", True)]


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_not_taken_for_a_header(notes, text):
    notes.configure(EPISODIC)
    notes.write("x.md", text, age=900)
    assert [page.path for page in notes.vault.sweep().trashed] == ["x.md"]


THEIR_USES = [
    "superseded_by: [a, b]\n",
    "superseded_by:\n  - a.md\n",
    "superseded_by: {adr: 7}\n",
    "superseded_by: none\nSuperseded_by: a.md\n",
    "superseded_by: &next a.md\n",
    "marked_as: Paid\n",
    "opened_at: 1998-04-01\n",
    "opened_at: spring # or so\n",
    "opened_at: 2024-13-45T00:00:00Z\n",
    "opened_at:\n",
]


@pytest.mark.parametrize("lines", THEIR_USES)
def test_a_shared_key_with_the_users_value_is_theirs(lines):
    document = parse_page("x.md", f"---\n{lines}tier: episodic\n---\nText\n".encode()).readable()
    assert document.digest == sha256(f"{lines}\0Text\n".encode()).hexdigest()[:16]
    assert not any(document.keys[1:]) and not document.why_unwritable()
    written = document.with_keys(document.keys._replace(opened_at=1e9, marked_as="stale", pinned=True))
    assert written.block.startswith(lines) and written.keys.pinned


@pytest.mark.parametrize("line", ["superseded_by: b.md\n", f"opened_at: {ago(700)}\n", "marked_as: stale\n"])
def test_a_shared_key_that_a_pages_hash_was_made_with_is_theirs(line):
    digest = sha256(f"{line}\0Text\n".encode()).hexdigest()[:16]
    text = f"---\n{line}updated_at: {ago(9)}\ncontent_hash: '{digest}'\n---\nText\n"
    document = parse_page("x.md", text.encode()).readable()
    written = document.with_keys(document.keys._replace(opened_at=1e9, marked_as="wrong"))
    assert written.block.startswith(line) and written.keys.vouch_for(written.digest)


def test_reads_and_sweeps_leave_the_users_shared_keys_alone(notes):
    lines = "superseded_by: [a, b]\nopened_at: 1998-04-01\nmarked_as: paid\n"
    notes.write("x.md", f"---\n{lines}tier: episodic\n---\nText\n", age=200)
    notes.vault.show("x")
    assert notes.vault.sweep().problems == ()
    notes.wait(400)
    assert [page.path for page in notes.vault.sweep().trashed] == ["x.md"]
    notes.vault.sweep()
    assert notes.read(".trash/x.md").startswith(f"---\n{lines}")


def test_mem_writes_and_clears_its_own_shared_keys():
    blank = parse_page("x.md", b"---\nsuperseded_by:\ntier: episodic\n---\nText\n").readable()
    keys = blank.keys._replace(superseded_by="a/b: c.md", marked_as="wrong", opened_at=1e9)
    written = blank.with_keys(keys)
    assert written.keys == keys
    assert written.with_keys(blank.keys).block == "tier: episodic\n"


@pytest.mark.parametrize("comment", ["", "# which makes the header less plain\n"])
def test_a_list_under_a_shared_key_is_the_user_s_and_links(comment):
    note = parse_page("x.md", f"---\n{comment}superseded_by: [a.md, b.md]\n---\n".encode()).note
    assert note.keys.superseded_by is None
    assert {link.target for link in note.links} == {"a", "b"}
