"""A link keeps its page, in whichever way a notes app or a site generator writes it."""

import json

import pytest

from ai_memory_cli import MemError

UUID = "6501a2b3-0c4d-4e5f-8a9b-0c1d2e3f4a5b"
OLD = "---\ntier: episodic\nupdated_at: 2026-01-06\n{}---\n{}\n"

TO_KILN = [
    "#kiln",
    "#[[kiln]]",
    "[label]([[kiln]])",
    "{{embed [[kiln]]}}",
    "[[glazes for the [[kiln]]]]",
    "- A block\n  tags:: clay, kiln",
    "- A block\n  kiln:: yes",
    "[[Kiln/Firing]]",
    "[[file:kiln.md][the oven]]",
    "[[studio:kiln.md]]",
    '<a class="x" href="kiln.md">k</a>',
    "<div>\n<a href='kiln.html#top'>k</a>\n</div>",
    "<iframe src=kiln.md></iframe>",
    "obsidian://open?vault=notes&file=kiln",
    "[k](obsidian://open?vault=notes&file=studio%2Fkiln.md%23Firing)",
    "<obsidian://vault/notes/kiln>",
    "[k](obsidian://open?path=C%3A%5Cnotes%5Ckiln.md)",
    "[k](logseq://graph/notes?page=Kiln)",
    "[k](bear://x-callback-url/open-note?title=Kiln)",
    "[k](file:///notes/kiln.md)",
    '{{< ref "kiln.md" >}}',
    '[k]({{< relref path="/studio/kiln#firing" >}})',
    "[k]({% link _docs/kiln.md %})",
    "[k](@/kiln.md)",
    "[k](/studio/kiln/)",
    "[k](../kiln/)",
    "[k](kiln.html?from=home)",
    "{doc}`kiln`",
    "`= [[kiln]].size`",
    "```ad-note\n[[kiln]]\n```",
    "````ad-note\n```ad-tip\n[k](kiln.md)\n```\n````",
    "```dataview\nLIST FROM [[kiln]]\n```",
    '```base\nfilters: file.hasLink("kiln")\n```',
    "Text\n\n\t- [[kiln]]",
    "Text\n\n\t\t- a\n\t\t  ```\n\t\t  code\n\t\t  ```\n\n\t\t- [[kiln]]",
    "Text\n\n    1. [[kiln]]",
    "!!! note\n\n    See [[kiln]].",
    "<!-- [[kiln]] --> %% [[kiln]] %%",
]
# The link, the page's path, and what is in its header or its text.
TO_OTHERS = [
    ("[[kiln  log]]", "kiln  log.md", "", ""),
    ("[[会議\u3000メモ]]", "会議\u3000メモ.md", "", ""),
    ("[[会議 メモ]]", "会議\u3000メモ.md", "", ""),
    ("[a](C%23%20tips.md)", "C# tips.md", "", ""),
    ("[[C# tips]]", "C# tips.md", "", ""),
    ("[[100% clay]]", "100% clay.md", "", ""),
    ("[a](kiln log.md)", "kiln log.md", "", ""),
    ("Kiln (Kiln%204e5f.md)", "Kiln 4e5f.md", "", ""),
    ("[[Tom’s kiln]]", "Tom's kiln.md", "", ""),
    ("[[Kiln Log]]", "Kiln-Log.md", "", ""),
    ("[[What is a kiln?]]", "what_is_a_kiln.md", "", ""),
    ("[k](/cafe-creme/)", "Café Crème.md", "", ""),
    ("[[topic.markdown]]", "topic.markdown.md", "", ""),
    ("[[a/50%25.md]]", "a/50%25.md", "", ""),
    ("#🔥", "🔥.md", "", ""),
    ("[[kiln-log]]", "a.md", "permalink: kiln-log\n", ""),
    ("[[kiln-log]]", "a.md", "", "# Kiln log"),
    ("[k](/2026/kiln-log/)", "a.md", "slug: kiln-log\n", ""),
    ("[k](/old/kiln.html)", "a.md", "redirect_from: [/old/kiln.html]\n", ""),
    ("[[20260105093000]]", "20260105093000 Kiln.md", "", ""),
    ("[[20260105093000]]", "Kiln 20260105093000.md", "", ""),
    ("[[20260105093000]]", "a.md", "", "ID: 20260105093000"),
    ("[[k7f2|Firing day]]", "a.md", "id: k7f2\n", ""),
    ("| [[k7f2\\|Firing day]] |", "a.md", "id: k7f2\n", ""),
    ("[Firing day](k7f2)", "k7f2-firing.md", "", ""),
    ("[[id:k7f2][Firing day]]", "a.md", "uid: k7f2\n", ""),
    ("[k](kiln/)", "kiln/index.md", "", ""),
    ("[k](./kiln)", "kiln/README.md", "", ""),
    ("[k](/docs/kiln/index.html)", "content/kiln/_index.md", "", ""),
    ("[k]({% post_url 2026-01-05-kiln %})", "_posts/2026-01-05-kiln.md", "", ""),
    ("[k](/blog/kiln/)", "_posts/2026-01-05-kiln.md", "", ""),
    ("[[Jan 5th, 2026]]", "journals/2026_01_05.md", "", ""),
    ("[[Monday, 5 January 2026]]", "2026/01/05.md", "", ""),
    ("[[2026-01-05]]", "January 5th, 2026.md", "", ""),
    ("[[2026-01-05]]", "a.md", "date: 2026-01-05\n", ""),
    (f"(({UUID}))", "a.md", "", f"- A block\n  id:: {UUID}"),
    (f"[label]((({UUID})))", "a.md", "", f"- A block\n\t- Inside\n\t  id:: {UUID}"),
    ("[[a [[b]] c]]", "a [[b]] c.md", "", ""),
]
IN_HEADERS = [
    "up: '[[Tom''s kiln]]'",
    'up: "[[Tom\\u0027s kiln]]"',
    "up: [[Tom's kiln]]",
    'up: "[[Tom\'s\n  kiln]]"',
    'nav:\n  up: {page: "[[Tom\\x27s kiln]]"}',
    "next: Tom's kiln.md",
]
NO_LINKS = [
    "The kiln is hot (kiln).",
    '`#kiln` `obsidian://open?file=kiln` `{{< ref "kiln.md" >}}`',
    "```bash\n[[ kiln ]]\n#kiln\n```",
    '```html\n<a class="x" href="kiln.md">\n```',
    "- Code:\n\t```\n\t[[kiln]]\n\t```",
    "https://example.com/kiln.md [k](https://example.com/kiln/) a#kiln [k](#kiln)",
    "![[kiln.png]]",
    "[[kilns]]",
]


def reason(notes, path):
    return notes.vault.explain(path).reason


@pytest.mark.parametrize(
    ("text", "path", "header", "body"), [(t, "kiln.md", "", "") for t in TO_KILN] + TO_OTHERS
)
def test_a_link_keeps_its_page(notes, text, path, header, body):
    notes.write(path, OLD.format(header, body), age=140)
    assert reason(notes, path) == "cold"
    notes.page("source.md", text)
    assert reason(notes, path) == "linked"
    assert notes.vault.links("source").out == (path,)


@pytest.mark.parametrize("header", IN_HEADERS)
def test_a_link_in_front_matter_is_decoded(notes, header):
    notes.page("Tom's kiln.md", age=100)
    notes.write("source.md", f"---\n{header}\n---\n")
    assert reason(notes, "Tom's kiln.md") == "linked"
    assert notes.vault.links("source").broken == ()


@pytest.mark.parametrize("text", NO_LINKS)
def test_words_and_real_code_are_no_links(notes, text):
    notes.page("kiln.md", age=100)
    notes.page("source.md", text, tags="[kiln]")
    assert reason(notes, "kiln.md") == "cold"


def canvas(**card):
    return json.dumps({"nodes": [{"id": "1", **card}], "edges": []})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("board.canvas", canvas(type="file", file="a/Café.md")),
        ("board.canvas", canvas(type="file", file="above/a/Café.md")[:-16]),
        ("board.canvas", canvas(type="text", text='Say "hi"\nto [[Café]]')),
        ("board.canvas", canvas(type="link", url="obsidian://open?file=Caf%C3%A9")),
        ("views.base", 'filters:\n  and:\n    - up.contains(link("Café"))\n'),
    ],
)
def test_a_canvas_or_a_base_keeps_a_page(notes, path, text):
    notes.page("a/Café.md", age=100)
    notes.write(path, text, age=900)
    assert notes.reasons() == {"a/Café.md": "linked"}


def test_an_exact_name_leaves_the_near_ones_alone(notes):
    for path in ("Kiln Log.md", "Kiln  Log.md", "kiln-log.md", "Kiln.md"):
        notes.page(path, age=100)
    notes.page("source.md", "[[Kiln Log]]")
    assert [path for path, why in notes.reasons().items() if why == "linked"] == ["Kiln Log.md"]


def test_a_label_that_names_a_page_takes_no_link_from_an_id(notes):
    notes.page("a.md", age=100, id="k7f2")
    notes.page("Firing day.md")
    notes.page("source.md", "[[k7f2|Firing day]]")
    assert reason(notes, "a.md") == "linked"


def test_a_typed_name_is_never_taken_loosely(notes):
    notes.page("Kiln-Log.md")
    notes.page("other.md", "# Kiln log", id="kiln-log")
    assert notes.vault.links("kiln-log").path == "Kiln-Log.md"
    assert notes.vault.links("kiln log").path == "other.md"
    with pytest.raises(MemError, match="No page"):
        notes.vault.forget("kilnlog")


def test_a_guess_is_never_called_broken(notes):
    notes.page("source.md", "#idea ((abcdefgh)) [[absent]]\n\n```mermaid\na[[b]]\n```", cover="absent.docx")
    assert [link.target for link in notes.vault.links("source").broken] == ["absent"]


def test_any_file_that_is_there_is_an_attachment(notes):
    for path in ("a.docx", "files/b.tar.zst", "files/Makefile"):
        notes.write(path, "")
    notes.page("source.md", "[a](a.docx) [[b.tar.zst]] [m](files/Makefile) [[gone.docx]]")
    found = notes.vault.links("source")
    assert found.attachments == ("a.docx", "files/Makefile", "files/b.tar.zst")
    assert [link.target for link in found.broken] == ["gone.docx"]
    assert [f.message for f in notes.vault.doctor().findings if f.kind == "broken-link"] == [
        "links to `gone.docx`, which is no page"
    ]


def test_a_near_page_does_not_hide_a_link_into_the_trash(notes):
    notes.page("studio.md")
    notes.page("studio/kiln.md")
    notes.page("source.md", "[[studio/kiln]]")
    notes.vault.forget("studio/kiln")
    assert notes.vault.links("source").broken == (("studio/kiln", ".trash/studio/kiln.md"),)
