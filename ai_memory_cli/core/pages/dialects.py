"""Links that markdown does not know: in front matter, HTML, templates' tags, queries and canvases.

Each pattern has a cheap test in front of it, since most pages hold none of these.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote

from ..values.addresses import anywhere, guesses, make_links
from ..values.links import MAX_TARGET
from ..values.page import Link
from ..values.paths import well_formed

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
