"""What mem takes from a page's prose: its title, tags, links and tasks. Code has none of these."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from html import unescape
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyromark
from pyromark import Markdown, Options

from ..values.links import MAX_TARGET, anywhere, guesses, make_links
from ..values.page import MAX_PARSED, Link
from ..values.paths import well_formed
from ..values.times import day_of, last_day_in
from .properties import MAX_NAME

# Links that markdown does not know: in front matter, HTML, templates' tags, queries and canvases.
#
# Each pattern has a cheap test in front of it, since most pages hold none of these.


_WIKILINK = re.compile(r"\[\[([^\[\]|\n]++)(?:\|([^\[\]\n]*+))?\][\]\[]")  # Org's ends `][label]]`
# Markdown allows no space in an address, but editors do. Its round brackets come in pairs.
_ADDRESS = r"""\]\(<?((?:[^\[\]()<>\n%s]++|\([^\[\]()\n]*+\))++)"""
_FILE_LINK = re.compile(_ADDRESS % "#" + r"(?<=\.md)")
_IN_MARKDOWN = re.compile(r"\][(:] *+<?(?!http)([^\s<>)]++)")
_IN_HTML = re.compile(r'href="(?!http)([^"]++)')
_NESTED = re.compile(r"\[\[((?:[^\[\]\n]*+\[\[[^\[\]\n]++\]\]){1,8}+[^\[\]\n]*+)\]\]")
_APPS = ("obsidian", "logseq", "bear", "file")
_QUOTED = r"""(?:"([^"\n]++)"|'([^'\n]++)')"""
# What may be a link: a text that it cannot be without, its form, and its pattern.
_GUESSED = [
    (sign, form, re.compile(pattern))
    for sign, form, pattern in (
        ("](", "relative", _ADDRESS % '"'),
        (".md)", "relative", r"\]\(((?:[^]\n]|\](?!\())+?\.md)\)"),  # with a stray bracket in its name
        (".md)", "relative", r"\(([^\s()]++)(?<=\.md)\)"),  # Notion's export of a relation
        ("((", "wiki", r"\(\(([\w-]{6,100}+)\)\)"),  # Logseq's and Roam's block
        *((f"{app}://", "wiki", rf"""{app}://[^\s"'<>)\]]++""") for app in _APPS),
        ("href", "relative", rf"""href(?<!<a href(?==")) ?= ?(?:{_QUOTED}|([^\s"'<>]++))"""),
        ("HREF", "relative", rf"""HREF ?= ?(?:{_QUOTED}|([^\s"'<>]++))"""),
        ("src", "relative", rf"""src(?<!<img src(?==")) ?= ?(?:{_QUOTED}|([^\s"'<>]++))"""),
        ("ink(", "wiki", rf"[lL]ink\(\s*+{_QUOTED}"),  # in a base or a query
        ("page(", "wiki", rf"page\(\s*+{_QUOTED}"),
    )
]
_TEMPLATE_TAG = re.compile(
    r"\{[{%][<%-]? *+(?:(?:rel)?ref|link|post_url|post_link|include\w*+|embed|figure|namespace) ([^{}\n]++)"
)
_ARGUMENT = re.compile(rf"{_QUOTED}|([^\s\"'=%>]++)(?!=)")
_PROPERTY = re.compile(r"\n[- \t]*+([\w-]{1,100}+):: (.*+)")
_CARD = re.compile(r'"(file|background|text|label|url)"\s*+:\s*+("(?:[^"\\]++|\\.)*+")')


def links_in(path: str, text: str) -> list[Link]:
    """For text that is not markdown, or that markdown left as it was."""
    links: list[Link] = []
    if "[[" in text:
        found = dict.fromkeys(_WIKILINK.findall(text))
        links += [link for url, label in found for link in make_links(path, url, label)]
    if "](" in text:
        files = dict.fromkeys(_FILE_LINK.findall(text))
        links += [link for url in files for link in make_links(path, url, form="relative")]
    for sign, form, pattern in _GUESSED:
        if sign in text:
            urls = dict.fromkeys(map(_said, pattern.finditer(text)))
            links += guesses([link for url in urls for link in make_links(path, url, form=form)])
    if "{" in text:  # Hugo's, Jekyll's and Hexo's tags
        arguments = (match for tag in _TEMPLATE_TAG.findall(text) for match in _ARGUMENT.finditer(tag))
        links += [link for url in map(_said, arguments) for link in anywhere(url.partition("#")[0], "rooted")]
    return links


def link_forms(body: str) -> Callable[[str], str]:
    """The form of each address in a page. Once rendered, a wikilink looks like any other link."""
    if "[[" not in body:
        return lambda url: "relative"
    if "](" not in body and "]:" not in body and "href=" not in body:
        return lambda url: "wiki"
    by_path = _IN_MARKDOWN.findall(body) + (_IN_HTML.findall(body) if "href=" in body else [])
    wiki = {unquote(url) for url, _ in _WIKILINK.findall(body)}.difference(map(unquote, by_path))
    return lambda url: "wiki" if unquote(url) in wiki else "relative"


def _said(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def logseq_links(body: str) -> list[Link]:
    """To Logseq a property's name is a page, as is each tag and alias, and a name may hold a link."""
    names = _NESTED.findall(body)
    for key, value in _PROPERTY.findall("\n" + body) if "::" in body else ():
        names += [key, *value.split(",")] if key in ("tags", "alias") else [key]
    return tag_links([name.strip(" \r#") for name in names if name[:2] != "[[" or name.count("[[") > 1])


def tag_links(tags: list[str]) -> list[Link]:
    return [Link(tag, (), True) for tag in tags if 0 < len(tag) <= MAX_TARGET]


def canvas_links(path: str, text: str) -> list[Link]:
    """Card by card and not as one JSON value, so that a canvas that is half written still has links."""
    links = []
    for key, quoted in _CARD.findall(text):
        with suppress(ValueError):
            value = well_formed(json.loads(quoted))
            links += anywhere(value, "canvas") if key in ("file", "background") else links_in(path, value)
    return links


# What mem takes from a page's prose: its title, tags, links and tasks. Code has none of these.
#
# The page is rendered and the HTML searched, which is several times faster than walking the parser's events.


_MAX_DEPTH = 4  # of prose that markdown takes for code, within more of the same
_PARSER = Markdown(options=Options.ENABLE_WIKILINKS | Options.ENABLE_FOOTNOTES)
# One pass finds the links, and whether there is any code or list item that may be a task.
_ELEMENT = re.compile(r'<(?:(?:a href|img src)="([^"\n]++)"(?:>([^<\n]*+)</a>)?|(code|li(?=>[\n\[A-Z])))')
# Inline `= [[kiln]].size` is Dataview's, and has a link.
_CODE = re.compile(r"<code(?: [^<>]*+>|(?<=<pre><code)>|>(?!\$?= ))[^<]*+</code>")
_MYST_ROLE = re.compile(r"\{doc\}<code>(?:[^<&]*+&lt;)?([^<&]++)")
_HEADING = re.compile(r"<h[1-6]>")
_MARKUP = re.compile(r"<[^<>]*+>")
# Letters with their marks, and emoji: all but ASCII's signs and the world's spaces and punctuation.
_IN_TAG = (
    r"[^\s\x00-,.:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf\u060c\u061b\u061f\u06d4\u0964\u0965\u200b\u200e-\u206f"
    r"\u3000-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\uff3b-\uff3e\uff5b-\uff65]"
)
# `#2024`, `a#b` and the emoji of a `#` key are no tags.
_TAG = re.compile(rf"#(?<![^\s>]#)(?![\d/]++(?!{_IN_TAG})|[-/\ufe0f\u20e3])({_IN_TAG}{{1,{MAX_NAME}}}+)")
_STYLE = re.compile(r"(?i)<(style|script)\b(?:[^<]++|<(?!/?\1\b))*+</\1")  # where `#abc` is a colour
_INLINE_QUERY = re.compile(r"<code>\$= ([^<]++)")
_ID = re.compile(r"(?:id::|(?:ID|id):(?= \d{12})) ++([\w-]{1,100}+)")  # a Logseq block's, or Zettlr's

# Telling real code from the text that markdown takes for code.
_MAX_EXAMINED = 2**18  # characters. In a longer page, a block with no language may have links

# A plug-in's fence can have any name, so it is the languages that are listed.
_LANGUAGES = frozenset(
    """asm awk bash bat c c# c++ clj clojure cmake cmd console cpp cs csharp css csv dart diff dockerfile edn
    elisp elixir erlang fish go graphql groovy haskell hcl html http ini java javascript js json json5 jsonc
    jsx julia kotlin latex lisp log lua make makefile markdown matlab md nginx nix ocaml patch perl php plain
    plaintext powershell ps1 py python r rb regex rs ruby rust scala scheme scss sh shell sql svelte swift tex
    text toml ts tsx txt typescript vim vue xml yaml yml zig zsh""".split()  # noqa: SIM905
)
_QUERIES = ("dataview", "dataviewjs", "base", "tasks")
_BLOCK = re.compile(r'<pre><code(?: class="language-([^"]*+)")?>([^<]*+)')
_CALLOUT = re.compile(r"ad-|\{(?:note|tip|warning|important|seealso|admonition)\}")
_LIST_ITEM = re.compile(r"(?m)^[ \t]*+(?:[-*+]|\d++[.)]) ")
_INDENTS_TEXT = re.compile(r'(?m)^(?:\t|!!! |\?\?\?\+? |=== ")')  # as outliners and MkDocs do

MAX_TASKS = 1000  # open ones that are told apart in a page
_MAX_LINE = 1000  # characters of a task's text

# As to the Tasks plug-in, any mark is open but done (x), moved (>) and cancelled (-). A digit is a citation.
_DONE = r"\[(?:[xX>]|&gt;)\]|DONE"
_OPEN = r"\[(?:[^]\n\d-]\ufe0f?|&\w++;)\]|(?:TODO|DOING|NOW|LATER|WAITING|WAIT|IN-PROGRESS):?"
_RENDERED_TASK = re.compile(rf"<li>(?:\n<p>|\n<h\d>)?(?:{_DONE}|({_OPEN}))[ \t](.*+)")
_WRITTEN_TASK = re.compile(rf"(?m)^[ \t>]*+(?:[-*+]|\d++[.)]) ++(?:{_DONE}|({_OPEN}))[ \t](.*+)")
# Logseq's line under a task, and a block's or Dataview's property. The colon leads, as it is quick to find.
_PLANNED = re.compile(
    r":(?:(?<=SCHEDULED:)|(?<=DEADLINE:)|(?:(?<=[Dd]ue:)|(?<=[Ss]cheduled:)|(?<=[Dd]eadline:)):)(.{1,60})"
)
_TASK_GAP = re.compile(r"</?(?:li|p|ul|ol|br|h\d)(?: [^<>]*+)?>|<!--[^<>]*+>|&nbsp;")
_STYLING = re.compile(r"</?(?:em|strong|code|del)>")
_TASK_LINK = re.compile(r'<(?:a href|img src)="([^"]*+)"[^<>]*+>(?:([^<]*+)</a>)?')


class Prose(NamedTuple):
    html: str
    tags: list[str]
    links: list[Link]
    ids: list[str]
    tasks: list[str]
    days: list[float]
    queries: list[str]


def read_prose(path: str, body: str, depth: int = 0) -> Prose:
    if len(body) > MAX_PARSED or depth > _MAX_DEPTH:
        # A link or a task in code counts past this point, which errs toward keeping.
        cut = body.rfind("\n", 0, MAX_PARSED) + 1 if depth <= _MAX_DEPTH else 0
        return _joined(read_prose(path, body[:cut]), _unrendered(path, body[cut:]))
    html = _PARSER.html(body)
    links: list[Link] = []
    elements, form_of = set(), link_forms(body)
    for url, label, element in _ELEMENT.findall(html):
        if not url:
            elements.add(element)
        elif "%" in url or "&" in url or "(" in url:
            links += _encoded_links(path, _unescaped(url), _unescaped(label), form_of)
        else:
            links += make_links(path, url, label, form_of(url))
    found = Prose(html, [], links, [], [], [], [])
    prose = _CODE.sub("", html) if "code" in elements else html
    if "#" in prose and _TAG.search(prose):
        found.tags.extend(dict.fromkeys(_TAG.findall(_MARKUP.sub(">", _STYLE.sub("<", prose)))))
        links += tag_links(found.tags)
    if "[" in prose or "(" in prose or "{" in prose or ":" in prose or "<" in body:
        links += links_in(path, _unescaped(prose))
        links += logseq_links(body) if "[[" in prose or "::" in prose else ()
        found.ids.extend(_ID.findall(prose) if "id:" in prose or "ID:" in prose else ())
        found.days.extend(_planned_days(prose))
    if "li" in elements:
        _add_tasks(found, _RENDERED_TASK.findall(html))
    if "code" in elements:
        texts, others = _disguised(body, html, found.queries)
        links += guesses(links_in(path, "\n".join(others)))
        for url in _MYST_ROLE.findall(html):
            links += guesses(make_links(path, url, form="relative"))
        found.queries.extend(f"dataviewjs\n{_unescaped(code)}" for code in _INLINE_QUERY.findall(html))
        for text in texts:
            _joined(found, read_prose(path, text, depth + 1))
    return found


def title_heading(html: str, name: str) -> str:
    """The first heading, unless it is only a section's, such as `## Ingredients`. `name` is the file's."""
    if not (opening := _HEADING.search(html)):
        return ""
    if (level := opening[0]) != "<h1>":
        has_peer = any(other <= level for other in _HEADING.findall(html, opening.end()))
        in_outline = html.endswith("<li>\n", 0, opening.start())
        if has_peer or in_outline or day_of(name) is not None:
            return ""
    heading = html[opening.end() : html.find("</h", opening.end())]
    return unescape((_MARKUP.sub("", heading) if "<" in heading else heading)[: 6 * MAX_NAME])


def opens_with_title(html: str) -> bool:
    """Whether the page starts with its only top heading. Any other heading may be just a section's."""
    return html.startswith("<h1>") and html.find("<h1>", 1) < 0


def _unescaped(html: str) -> str:
    """Of the renderer's own escapes only, which is quick, and safe in any raw HTML."""
    if "&" in html:
        for escape, char in (("&lt;", "<"), ("&gt;", ">"), ("&quot;", '"'), ("&#x27;", "'"), ("&amp;", "&")):
            html = html.replace(escape, char)
    return html


def _encoded_links(path: str, url: str, label: str, form_of: Callable[[str], str]) -> Sequence[Link]:
    if url.startswith(("%5B%5B", "((")):  # Logseq's `[label]([[kiln]])`
        return links_in(path, unquote(url)) or make_links(path, url, label)
    if "%5D%5B" in url and ":" in url:  # Org's `[[file:kiln.md][label]]`
        return make_links(path, url.partition("%5D%5B")[0], form="relative")
    return make_links(path, url, label, form_of(url))


def _unrendered(path: str, text: str) -> Prose:
    found = Prose("", [], links_in(path, text), _ID.findall(text), [], _planned_days(text), [])
    _add_tasks(found, _WRITTEN_TASK.findall(text))
    return found


def _add_tasks(found: Prose, tasks: list[tuple[str, str]]) -> None:
    """A task that is done still gives its day: the flight is booked, and has yet to leave."""
    for is_open, line in dict.fromkeys(tasks):
        html = _TASK_LINK.sub(_as_written, _STYLING.sub("", _TASK_GAP.sub(" ", line[:_MAX_LINE])))
        words = " ".join(unescape(html).split())
        if is_open and words and len(found.tasks) < MAX_TASKS:
            found.tasks.append(words)
        if day := last_day_in(words):
            found.days.append(day)


def _as_written(link: re.Match[str]) -> str:
    """A link keeps its address, so that two tasks that both say "read this" stay two."""
    return f"[[{link[2]}]]" if link[2] == unquote(link[1]) else f"[{link[2] or ''}]({link[1]})"


def _planned_days(text: str) -> list[float]:
    return [day for line in set(_PLANNED.findall(text)) if (day := last_day_in(line))]


def _joined(first: Prose, second: Prose) -> Prose:
    """The first, with all that the second has but its HTML."""
    for ours, theirs in zip(first[1:], second[1:], strict=True):
        ours.extend(theirs)  # type: ignore[attr-defined]
    return first


def _disguised(body: str, html: str, queries: list[str]) -> tuple[list[str], list[str]]:
    """The blocks that are no real code: callouts and indented lists, and others that can only have links."""
    prose, others, unnamed = [], [], []
    for language, block in _BLOCK.findall(html):
        if not (language := language.lower()):
            unnamed.append(block)
        elif _CALLOUT.match(language):
            prose.append(unescape(block))
        elif language.partition(":")[0] not in _LANGUAGES:
            others.append(unescape(block))
            queries += [f"{language}\n{others[-1]}"] if language in _QUERIES else []
    if len(body) > _MAX_EXAMINED:
        others += map(unescape, unnamed)
    elif unnamed and ("\t" in body or "    " in body):
        may_be_text = bool(_INDENTS_TEXT.search(body))
        for block in _indented(body):
            if _LIST_ITEM.search(block):
                prose.append(block)
            elif may_be_text:
                others.append(block)
    return prose, others


def _indented(body: str) -> list[str]:
    """In HTML an indented block looks like a fence with no language. The parser's events tell them apart."""
    blocks: list[list[str]] = []
    inside = False
    event: Any
    for event in pyromark.events(body, options=pyromark.Options.ENABLE_FOOTNOTES):
        if inside and "Text" in event:
            blocks[-1].append(event["Text"])
        elif inside := event == {"Start": {"CodeBlock": "Indented"}}:
            blocks.append([])
    return ["".join(lines) for lines in blocks]
