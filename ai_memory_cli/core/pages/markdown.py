"""What mem takes from a page's prose: its title, tags, links and tasks. Code has none of these.

The page is rendered and the HTML searched, which is several times faster than walking the parser's events.
Most patterns have a cheap test in front of them, since most pages hold nothing that they would find.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from html import unescape
from typing import Any, NamedTuple

import pyromark

from ..values.links import MAX_TARGET, anywhere, guesses, make_links, unquoted
from ..values.page import MAX_PARSED, Link
from ..values.paths import well_formed
from ..values.patterns import pattern
from ..values.times import day_of, last_day_in
from .properties import MAX_NAME

# Links that markdown does not know: in front matter, HTML, templates' tags, queries and canvases.
_WIKILINK = pattern(r"\[\[([^\[\]|\n]++)(?:\|([^\[\]\n]*+))?\][\]\[]")  # Org's ends `][label]]`
# Markdown allows no space in an address, but editors do. Its round brackets come in pairs.
_ADDRESS = r"""\]\(<?((?:[^\[\]()<>\n%s]++|\([^\[\]()\n]*+\))++)"""
_FILE_LINK = pattern(_ADDRESS % "#" + r"(?<=\.md)")
_IN_MARKDOWN = pattern(r"\][(:] *+<?(?!http)([^\s<>)]++)")
_IN_HTML = pattern(r'href="(?!http)([^"]++)')
_NESTED = pattern(r"\[\[((?:[^\[\]\n]*+\[\[[^\[\]\n]++\]\]){1,8}+[^\[\]\n]*+)\]\]")
_APPS = ("obsidian", "logseq", "bear", "file")
_QUOTED = r"""(?:"([^"\n]++)"|'([^'\n]++)')"""
_ATTRIBUTE = rf""" ?= ?(?:{_QUOTED}|([^\s"'<>]++))"""
# What may be a link: a text that it cannot be without, its form, and its pattern. A single character is by
# far the quickest text to find.
_GUESSED = [
    ("]", "relative", pattern(_ADDRESS % '"')),
    (".md)", "relative", pattern(r"\]\(((?:[^]\n]|\](?!\())+?\.md)\)")),  # with a stray bracket in its name
    ("(", "relative", pattern(r"\(([^\s()]++)(?<=\.md)\)")),  # Notion's export of a relation
    ("(", "wiki", pattern(r"\(\(([\w-]{6,100}+)\)\)")),  # Logseq's and Roam's block
    *((f"{app}://", "wiki", pattern(rf"""{app}://[^\s"'<>)\]]++""")) for app in _APPS),
    ("=", "relative", pattern(rf'href(?<!<a href(?==")){_ATTRIBUTE}')),
    ("F", "relative", pattern(rf"HREF{_ATTRIBUTE}")),
    ("=", "relative", pattern(rf'src(?<!<img src(?==")){_ATTRIBUTE}')),
    ("(", "wiki", pattern(rf"\((?:(?<=[lL]ink\()|(?<=page\())\s*+{_QUOTED}")),  # in a base or a query
]
_TEMPLATE_TAG = pattern(
    r"\{[{%][<%-]? *+(?:(?:rel)?ref|link|post_url|post_link|include\w*+|embed|figure|namespace) ([^{}\n]++)"
)
_ARGUMENT = pattern(rf"{_QUOTED}|([^\s\"'=%>]++)(?!=)")
_PROPERTY = pattern(r"\n[- \t]*+([\w-]{1,100}+):: (.*+)")
_CARD = pattern(r'"(file|background|text|label|url)"\s*+:\s*+("(?:[^"\\]++|\\.)*+")')

# The rendered page.
_MAX_DEPTH = 4  # of prose that markdown takes for code, within more of the same
_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_WIKILINKS | pyromark.Options.ENABLE_FOOTNOTES)
# One pass finds the links, and whether there is any code or list item that may be a task.
_ELEMENT = pattern(
    r'<(?:(?:a href|img src)="(?!https?://)([^"\n]++)"(?:>([^<\n]*+)</a>)?|(code|li(?=>[\n\[A-Z])))'
)
# Inline `= [[kiln]].size` is Dataview's, and has a link.
_CODE = pattern(r"<code(?: [^<>]*+>|(?<=<pre><code)>|>(?!\$?= ))[^<]*+</code>")
_MYST_ROLE = pattern(r"\{doc\}<code>(?:[^<&]*+&lt;)?([^<&]++)")
_HEADING = pattern(r"<h[1-6]>")
_MARKUP = pattern(r"<[^<>]*+>")
# Letters with their marks, and emoji: all but ASCII's signs and the world's spaces and punctuation.
_IN_TAG = (
    r"[^\s\x00-,.:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf\u060c\u061b\u061f\u06d4\u0964\u0965\u200b\u200e-\u206f"
    r"\u3000-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\uff3b-\uff3e\uff5b-\uff65]"
)
# `#2024`, `a#b` and the emoji of a `#` key are no tags.
_TAG = pattern(rf"#(?<![^\s>]#)(?![\d/]++(?!{_IN_TAG})|[-/\ufe0f\u20e3])({_IN_TAG}{{1,{MAX_NAME}}}+)")
_STYLE = pattern(r"(?i)<(style|script)\b(?:[^<]++|<(?!/?\1\b))*+</\1")  # where `#abc` is a colour
_INLINE_QUERY = pattern(r"<code>\$= ([^<]++)")
# The id of a Logseq block, or of a Zettlr note. The colon leads, as it is quick to find.
_ID = pattern(r":(?:(?<=id:):|(?<=ID:|id:)(?= \d{12})) ++([\w-]{1,100}+)")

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
_BLOCK = pattern(r'<pre><code(?: class="language-([^"]*+)")?>([^<]*+)')
_CALLOUT = pattern(r"ad-|\{(?:note|tip|warning|important|seealso|admonition)\}")
_LIST_ITEM = pattern(r"(?m)^[ \t]*+(?:[-*+]|\d++[.)]) ")
_INDENTS_TEXT = pattern(r'(?m)^(?:\t|!!! |\?\?\?\+? |=== ")')  # as outliners and MkDocs do

MAX_TASKS = 1000  # open ones that are told apart in a page
_MAX_LINE = 1000  # characters of a task's text

# As to the Tasks plug-in, any mark is open but done (x), moved (>) and cancelled (-). A digit is a citation.
# The marks * and _ are rendered as <em> if the line has another.
_DONE = r"\[(?:[xX>]|&gt;)\]|DONE"
_OPEN = r"\[(?:[^]\n\d-]\ufe0f?|&\w++;|<em>)\]|(?:TODO|DOING|NOW|LATER|WAITING|WAIT|IN-PROGRESS):?"
_RENDERED_TASK = pattern(rf"<li>(?:\n<p>|\n<h\d>)?(?:{_DONE}|({_OPEN}))[ \t\xa0](.*+)")
_WRITTEN_TASK = pattern(rf"(?m)^[ \t>]*+(?:[-*+]|\d++[.)]) ++(?:{_DONE}|({_OPEN}))[ \t\xa0](.*+)")
# Logseq's line under a task, and a block's or Dataview's property.
_PLANNED = pattern(
    r":(?:(?<=SCHEDULED:)|(?<=DEADLINE:)|(?:(?<=[Dd]ue:)|(?<=[Ss]cheduled:)|(?<=[Dd]eadline:)):)(.{1,60})"
)
_TASK_GAP = pattern(r"</?(?:li|p|ul|ol|br|h\d)(?: [^<>]*+)?>|<!--[^<>]*+>|&nbsp;")
_STYLING = pattern(r"</?(?:em|strong|code|del)>")
_TASK_LINK = pattern(r'<(?:a href|img src)="([^"]*+)"[^<>]*+>(?:([^<]*+)</a>)?')


class Prose(NamedTuple):
    html: str
    tags: list[str]
    links: list[Link]
    ids: list[str]
    tasks: list[str]
    days: list[float]
    queries: list[str]


def read_prose(path: str, body: str) -> Prose:
    """Past `MAX_PARSED`, a link or a task counts even in code, which errs toward keeping."""
    cut = body.rfind("\n", 0, MAX_PARSED) + 1 if len(body) > MAX_PARSED else len(body)
    found = Prose(_PARSER.html(body[:cut]), [], [], [], [], [], [])
    _add_rendered(found, path, body[:cut], found.html, depth=0)
    if cut < len(body):
        _add_unrendered(found, path, body[cut:])
    return found


def _add_rendered(found: Prose, path: str, body: str, html: str, depth: int) -> None:
    links, elements, form_of = found.links, set(), _link_forms(body)
    for url, label, element in dict.fromkeys(_ELEMENT.findall(html)):
        if not url:
            elements.add(element)
        elif "%" in url or "&" in url or "(" in url:
            links += _encoded_links(path, _unescaped(url), _unescaped(label), form_of)
        else:
            links += make_links(path, url, label, form_of(url))
    prose = _CODE.sub("", html) if "code" in elements else html
    if "#" in prose and _TAG.search(prose):
        tags = list(dict.fromkeys(_TAG.findall(_MARKUP.sub(">", _STYLE.sub("<", prose)))))
        found.tags.extend(tags)
        links += tag_links(tags)
    if "[" in prose or "(" in prose or "{" in prose or ":" in prose or "<" in body:
        links += links_in(path, _unescaped(prose))
        links += _logseq_links(body) if "[[" in prose or "::" in prose else ()
        found.ids.extend(_ID.findall(prose))
        found.days.extend(_planned_days(prose))
    if "li" in elements:
        _add_tasks(found, _RENDERED_TASK.findall(html))
    if "code" in elements:
        texts, others = _not_code(body, html, found.queries)
        links += guesses(links_in(path, "\n".join(others))) if others else ()
        for url in _MYST_ROLE.findall(html):
            links += guesses(make_links(path, url, form="relative"))
        found.queries.extend(f"dataviewjs\n{_unescaped(code)}" for code in _INLINE_QUERY.findall(html))
        for text in texts:
            if depth < _MAX_DEPTH:
                _add_rendered(found, path, text, _PARSER.html(text), depth + 1)
            else:
                _add_unrendered(found, path, text)


def _add_unrendered(found: Prose, path: str, text: str) -> None:
    found.links.extend(links_in(path, text))
    found.ids.extend(_ID.findall(text))
    found.days.extend(_planned_days(text))
    _add_tasks(found, _WRITTEN_TASK.findall(text))


def links_in(path: str, text: str) -> list[Link]:
    """For text that is not markdown, or that markdown left as it was."""
    links: list[Link] = []
    if "]" in text:
        for url, label in dict.fromkeys(_WIKILINK.findall(text)):
            links += make_links(path, url, label)
        for url in dict.fromkeys(_FILE_LINK.findall(text)):
            links += make_links(path, url, form="relative")
    for sign, form, address in _GUESSED:
        if sign in text and address.search(text):
            for url in dict.fromkeys(map(_said, address.finditer(text))):
                links += guesses(make_links(path, url, form=form))
    if "{" in text:  # Hugo's, Jekyll's and Hexo's tags
        arguments = (match for tag in _TEMPLATE_TAG.findall(text) for match in _ARGUMENT.finditer(tag))
        links += [link for url in map(_said, arguments) for link in anywhere(url.partition("#")[0], "rooted")]
    return links


def _link_forms(body: str) -> Callable[[str], str]:
    """The form of each address in a page. Once rendered, a wikilink looks like any other link."""
    if "[" not in body or "[[" not in body:
        return lambda url: "relative"
    if not (by_path := _IN_MARKDOWN.findall(body) + (_IN_HTML.findall(body) if "=" in body else [])):
        return lambda url: "wiki"
    wiki = {unquoted(url) for url, _ in _WIKILINK.findall(body)}.difference(map(unquoted, by_path))
    return lambda url: "wiki" if unquoted(url) in wiki else "relative"


def _said(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _logseq_links(body: str) -> list[Link]:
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
        return links_in(path, unquoted(url)) or make_links(path, url, label)
    if "%5D%5B" in url and ":" in url:  # Org's `[[file:kiln.md][label]]`
        return make_links(path, url.partition("%5D%5B")[0], form="relative")
    return make_links(path, url, label, form_of(url))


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
    return f"[[{link[2]}]]" if link[2] == unquoted(link[1]) else f"[{link[2] or ''}]({link[1]})"


def _planned_days(text: str) -> list[float]:
    return [day for line in set(_PLANNED.findall(text)) if (day := last_day_in(line))]


def _not_code(body: str, html: str, queries: list[str]) -> tuple[list[str], list[str]]:
    """The blocks that markdown wrongly takes for code: those that are prose, and those that only have links.

    A block that is a query is also added to `queries`.
    """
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
        for block in _indented(body) if may_be_text or any(map(_LIST_ITEM.search, unnamed)) else ():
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
