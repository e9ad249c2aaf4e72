"""Properties of reading and splicing, over generated headers."""

import os

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ai_memory_cli.core.pages.document import Document
from ai_memory_cli.core.pages.header import read_flat
from ai_memory_cli.core.values.errors import UnreadableError
from ai_memory_cli.core.values.page import TIERS, Keys, clean_actor

from .notes import theirs

THEIR_LINES = [
    "zone: 1\n",
    "# a comment\n",
    "\n",
    "on: no   # trailing\n",
    "title: '🌱 it''s'\n",
    'quoted: "a\n  b"\n',
    "tags:\n- a\n# between\n- b\n",
    "map:\n  inner: [1,\n    2]\n",
    "text: |\n  line\n\n  ---\n",
    "created: {{date}}\n",
    "? complex\n: key\n",
]
OUR_LINES = [
    "Tier: Episodic\n",
    "pinned:\n",
    'salience:    "0.5"\n',
    "accessed_by: [a, b]\n",
    "expires_at: 2030-01-01\n",
]
times = st.integers(0, 4_000_000_000).map(float)
texts = st.text(max_size=12).map(clean_actor).filter(bool)
changes = st.fixed_dictionaries(
    {},
    optional={
        "tier": st.none() | st.sampled_from(TIERS),
        "pinned": st.none() | st.booleans(),
        "salience": st.none() | st.floats(0, 1e30),
        "access_count": st.integers(0, 10**9),
        "accessed_by": st.lists(texts, min_size=1, unique=True).map(tuple),
        "expires_at": st.none() | times,
        "session": texts,
        "content_hash": st.text("01e9ab", min_size=16, max_size=16),
        "trashed_from": st.text(min_size=1, max_size=12),
    },
)


@st.composite
def pages(draw):
    lines = draw(st.none() | st.lists(st.sampled_from(THEIR_LINES + OUR_LINES), unique=True))
    body = draw(st.text("ab é\n-#", max_size=30))
    text = f"Text\n{body}" if lines is None else f"---\n{''.join(lines)}---\n{body}"
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@settings(max_examples=400)
@given(pages(), st.lists(changes, min_size=1, max_size=3))
@example("Text\n", [{"accessed_by": ("\x01",), "content_hash": "0" * 16}, {"trashed_from": "a.md"}])
def test_any_write_leaves_all_other_bytes_as_they_were(text, edits):
    document = Document(text)
    for edit in edits:
        keys = document.keys._replace(**edit)
        written = document.with_keys(keys)
        document = Document(written.bom + written.text)
        assert document.keys == keys
    assert theirs((document.bom + document.text).encode()) == theirs(text.encode())


ODD_LINES = [
    "&top\n",
    "!!map\n",
    "{a: 1}\n",
    "{a: 1,\n b: 2}\n",
    "... # end\n",
    "--- # start\n",
    "  in: 1\n",
    " # c\n",
    "? pinned\n: true\n",
    "? session\n",
    "tier:\n  working\n",
    "session: >\n  a\n",
    "salience: !!float 1\n",
    "a: 1\rb: 2\n",
    "a: 1\x85b: 2\n",
    "'access_count' : 1 # c\n",
    "keep: |+\n  a\n\n",
    "open: |\n",
    "- a\n",
    "accessed_by:\n  - a # c\n  - a\n",
    "accessed_by:\n- a\n-\n",
    "accessed_by: [a,\n b]\n",
    "pinned: # c\n",
    "opened_at: 2026-01-01T00:00:00Z\n",
    "superseded_by: # c\n",
    "marked_as: [a]\n",
    "trashed_at:\n- 2026-01-01\n",
]


@settings(max_examples=int(os.environ.get("MEM_EXAMPLES", "600")))
@given(st.lists(st.sampled_from(ODD_LINES * 2 + THEIR_LINES + OUR_LINES), max_size=3), changes)
def test_a_write_is_refused_only_where_reading_said_so(lines, edit):
    try:
        document = Document(f"---\n{''.join(lines)}---\nText\n")
    except UnreadableError:
        return
    keys = document.keys._replace(**edit | {"content_hash": document.digest, "updated_at": 1.0})
    if document.why_unwritable():
        with pytest.raises(UnreadableError, match="rule"):
            document.with_keys(keys)
    else:
        assert document.with_keys(keys).keys == keys


@given(texts, st.text("0123456789eb", min_size=16, max_size=16))
def test_other_yaml_readers_see_our_text_as_text(name, digest):
    block = Document("").with_keys(Keys(session=name, accessed_by=(name,), content_hash=digest)).block
    assert yaml.safe_load(block) == {"session": name, "accessed_by": [name], "content_hash": digest}


pieces = st.lists(
    st.sampled_from([*"aé1_ :-,.#'\"[]?!&|/(+", "null", ", ", "\n", "\n- ", "\n  - "]), max_size=7
)
plain = st.lists(st.sampled_from(["a", "null", "1:30", "b c", "é", "x-y", "it's"]), max_size=3)
value = st.one_of(
    pieces.map(lambda parts: " " + "".join(parts)),
    pieces.map(lambda parts: " a" + "".join(parts)),
    pieces.map(lambda parts: ' "' + "".join(parts) + '"'),
    plain.map(lambda items: f" [{', '.join(items)}]"),
    plain.map(lambda items: "".join(f"\n- {item}" for item in items)),
    plain.map(lambda items: "".join(f"\n  - {item}" for item in items)),
)
key = st.sampled_from(["title", "Tags", "accessed_by", "other", "date"])


@settings(max_examples=1500)
@given(st.lists(st.tuples(key, value), max_size=3))
def test_the_short_cut_agrees_with_the_yaml_parser(lines):
    block = "".join(f"{key}:{value}\n" for key, value in lines)
    # A comment changes no value, and sends the header to the parser.
    assert read_flat(f"#\n{block}") is None
    try:
        parsed = Document(f"---\n#\n{block}---\n")
    except UnreadableError:
        assert read_flat(block) is None
    else:
        assert read_flat(block) in (None, (parsed.values, parsed.their_block().removeprefix("#\n")))


def test_the_short_cut_takes_the_pages_that_mem_writes(notes):
    page = notes.vault.new("Tea, and how it's made", "Text.", tags=["a", "b"], ttl="7d")
    notes.as_actor("desk").touch(page.path)
    assert read_flat(Document(notes.read(page.path)).block)
