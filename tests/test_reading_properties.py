"""Properties of reading links and tasks, over generated pages. `python -m tests.fuzz` goes further."""

import marshal

from hypothesis import example, given, settings
from hypothesis import strategies as st

from ai_memory_cli.core.pages.markdown import canvas_links
from ai_memory_cli.core.pages.read import parse_page
from ai_memory_cli.core.values.links import candidates, index_keys, keys_of, names, resolve

many = settings(max_examples=150)

PIECES = [
    *"[]()<>{}|#^%&\"'`\\/:;.,!?*_~=+- \t\n\ra1é会🔥\u0301\u3000\x85\u2028",
    *(
        "[[",
        "]]",
        "](",
        "((",
        "))",
        "][",
        "::",
        ":: ",
        "\n\n",
        "    ",
        "```",
        "```ad-note\n",
        "---\n",
        "+++\n",
    ),
    *("- [ ] ", "- TODO ", "SCHEDULED: ", "id:: ", "title: ", "due: ", "alias:: ", "2027-08-14", "Aug 2027"),
    *("kiln", ".md", ".html", "../", "%20", "%23", "%0A", "%00", "%ED%A0%80", "&#10;", "&#xD800;", "\\ud800"),
    *('<a href="', "href=", "obsidian://", "?file=", "file:", "{{< ref ", "{% link ", "link(", '"file": "'),
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
# What Obsidian allows in a name that a link can reach.
file_names = st.text("aZ1é会🔥\u0301\u3000 -_.,'&%()+!=~;@$", min_size=1, max_size=8).filter(
    lambda name: name == name.strip() and name.strip(".")
)


def read(text, path="a/source.md"):
    return parse_page(path, text.encode()).note


@many
@given(texts)
@example("<h1>&#" + "9" * 5000 + ';</h1><a href="&#' + "9" * 5000 + ';">')
def test_any_text_gives_a_note_that_the_cache_can_hold(text):
    note = read(text)
    links = [*note.links, *canvas_links("a.canvas", text)]
    lines = [*names(note), *index_keys(links), *note.tags, *note.tasks]
    assert "\n".join(lines).encode().count(b"\n") == len(lines) - 1
    assert marshal.dumps([*map(tuple, links)]) and all(link.target.encode() for link in links)


@many
@given(texts, texts, file_names)
def test_the_index_hides_no_link_that_would_reach_a_page(source, text, name):
    own = names(read(text, f"a/{name}.md"))
    for link in read(f"{source}\n\n[[{name}]]").links:
        assert set(resolve(link, own)) <= set(candidates(link))
        assert not resolve(link, own) or not keys_of(own).isdisjoint(index_keys([link]))


@many
@given(file_names, st.sampled_from(["[[{}]]", "![[b/{}.md#Part|x]]", "[x](<../b/{}.md>)", "<p>[[{}]]</p>"]))
def test_a_page_answers_to_its_name_whatever_is_in_it(name, form):
    own = names(read("", f"b/{name}.md"))
    name = name.replace("%", "%25") if form.startswith("[x]") else name
    assert any(resolve(link, own) for link in read(form.format(name)).links)


@many
@example("= [[a]]")
@given(texts.filter(lambda text: "~" not in text))
def test_real_code_adds_no_link_and_no_task(text):
    bare, note = read("Text\n"), read(f"Text\n\n~~~python\n{text}\n~~~\n\n- [ ] Fire [[kiln]]\n")
    assert bare.links == bare.tasks == ()
    assert [link.target for link in note.links] == ["kiln"] and len(note.tasks) == 1
