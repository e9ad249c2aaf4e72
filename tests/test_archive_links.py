"""Respelling a page's relative links for the archive, and back."""

import posixpath
import re
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory_cli.sweep.archive_links import Move

FILES = {"assets/a b.png", "people/Bo (old).md", "daily/next.md", "daily/img/x.png", "Archive/daily/gone.md"}


def move(files=FILES, path="daily/day.md", **options):
    return Move(path, "Archive", files.__contains__, **options)


@pytest.mark.parametrize(
    ("written", "archived"),
    [
        ("![](../assets/a%20b.png)", "![](../../assets/a%20b.png)"),
        ('![a](<../assets/a b.png> "title")', '![a](<../../assets/a b.png> "title")'),
        ("[Bo](../people/Bo (old).md#Work)", "[Bo](../../people/Bo (old).md#Work)"),
        ("[next](next.md)", "[next](../../daily/next.md)"),
        ("[next](next)", "[next](../../daily/next)"),
        ("[next](./next.md 'it')", "[next](./../../daily/next.md 'it')"),
        ("[next](../daily/next.md)", "[next](../../%64aily/next.md)"),
        ("[![](img/x.png)](next.md)", "[![](../../daily/img/x.png)](../../daily/next.md)"),
        ("[ref]: ../assets/a%20b.png\r\n", "[ref]: ../../assets/a%20b.png\r\n"),
        ('<img width=3 SRC="img/x.png">', '<img width=3 SRC="../../daily/img/x.png">'),
        ("![[../assets/a b.png|300]] [[./next]]", "![[../../assets/a b.png|300]] [[./../../daily/next]]"),
        ('---\nup: "[[../people/Bo]]"\n---\n', '---\nup: "[[../../people/Bo]]"\n---\n'),
        ("[out](../../elsewhere.md)", "[out](../../../elsewhere.md)"),
        ("\ufeffé `x` [a](next.md) `y`", "\ufeffé `x` [a](../../daily/next.md) `y`"),
        ("```ad-note\n[a](next.md)\n```\n", "```ad-note\n[a](../../daily/next.md)\n```\n"),
        ("Text\n\n\t- [a](next.md)\n", "Text\n\n\t- [a](../../daily/next.md)\n"),
    ],
)
def test_a_relative_link_is_respelled_and_given_back(written, archived):
    assert move().text_in(written.encode()).decode() == archived
    assert move().text_out(archived.encode()).decode() == written


@pytest.mark.parametrize(
    "text",
    [
        "[[next]] [[daily/next]] [by name](Bo.md) [from the root](people/Bo%20(old).md)",
        "[a](/daily/next.md) [b](https://example.com/../x) [c](#heading) [d](mailto:a@example.com)",
        "[already there](gone.md) [too](./gone.md) [and](../daily/gone.md)",
        "`[a](../x.md)`\n\n```md\n[a](../x.md)\n```\n\n    [a](../x.md)\n",
        "cd ../assets, and see ./next.md\n\n[^1]: ../notes",
    ],
)
def test_nothing_else_changes(text):
    assert move().text_in(text.encode()) == move().text_out(text.encode()) == text.encode()


def test_an_asset_gets_the_one_spelling_that_logseq_and_a_viewer_both_follow():
    logseq = move(path="journals/day.md", in_logseq=True)
    assert logseq.text_in(b"- ![](../assets/a%20b.png)") == b"- ![](/assets/a%20b.png)"
    assert logseq.text_out(b"- ![](/assets/a%20b.png)") == b"- ![](../assets/a%20b.png)"


NAMES = st.sampled_from(["daily", "2026", "my days", "été", "d"])


@given(st.lists(NAMES, max_size=3), st.lists(NAMES, max_size=3), st.integers(0, 3), st.booleans())
def test_a_link_follows_its_target_in_and_out_and_ends_as_it_began(source, target, detour, dotted):
    page, other = "/".join([*source, "a.md"]), "/".join([*target, "b.md"])
    shared = max(0, len(posixpath.commonprefix([source, target])) - detour)
    address = "./" * dotted + "../" * (len(source) - shared) + "/".join([*target[shared:], "b.md"])
    written = f"[b]({address.replace(' ', '%20')})".encode()
    files = {other}
    moving = Move(page, "Old/Notes", files.__contains__)

    def reached(data):
        return posixpath.normpath(posixpath.join("Old/Notes", *source, unquote(data.decode()[4:-1])))

    archived = moving.text_in(written)
    assert reached(archived) == other
    assert moving.text_out(archived) == written
    files ^= {other, f"Old/Notes/{other}"}
    assert moving.mended(archived) == written
    files ^= {other, f"Old/Notes/{other}"}
    assert moving.mended(written) == archived


def check_any_page(data):
    """Whatever the bytes, only the start of an address changes. The fuzzer calls this too."""
    moving = move()
    for changed in (moving.text_in(data), moving.text_out(data), moving.mended(data)):
        assert re.sub(rb"%64|[./]|daily|aily|d", b"", changed) == re.sub(rb"%64|[./]|daily|aily|d", b"", data)
    moving.linked_in_archive(data)


PIECES = [
    b"](",
    b")",
    b"[[",
    b"../",
    b"./",
    b"next.md",
    b"daily/",
    b"`",
    b"\n",
    b"\xff",
    b"\0",
    b"<",
    b">",
    b"src=",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join))
def test_any_page_changes_only_in_its_addresses(data):
    check_any_page(data)
