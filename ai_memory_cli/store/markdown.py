"""What mem takes from a page's prose: its first heading, tags, links and tasks. Code has none of these.

The page is rendered and the HTML searched, which is several times faster than walking the parser's events.
"""

import re
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from pyromark import Markdown, Options

from ..domain.links import make_links
from ..domain.page import MAX_PARSED
from .properties import MAX_NAME
from .tasks import planned_days, read_tasks

_PARSER = Markdown(options=Options.ENABLE_WIKILINKS | Options.ENABLE_FOOTNOTES)
_LINK = re.compile(r'<(?:a href|img src)="([^"\n]++)"(?:>([^<\n]*+)</a>)?')
_WIKILINK = re.compile(r"\[\[([^\[\]|\n]++)(?:\|([^\[\]\n]*+))?\]\]")
_FILE_LINK = re.compile(r"\]\(<?([^\[\]()<>\n#]++)(?<=\.md)")
_LIST_UNDER_HEADING = re.compile(r"^(#.*\n)\t(?=- )", re.MULTILINE)  # Logseq's; CommonMark would call it code
_CODE = re.compile(r"<code[^<>]*+>[^<]*+</code>")
_HEADING = re.compile(r"<h[1-6]>")
_MARKUP = re.compile(r"<[^<>]*+>")
# Letters with their marks, and emoji: all but ASCII's signs and the world's spaces and punctuation.
_IN_TAG = (
    r"[^\s\x00-,.:-@\[-^`{-\xa9\xab-\xb4\xb6-\xb9\xbb-\xbf\u060c\u061b\u061f\u06d4\u0964\u0965\u200b\u200e-\u206f"
    r"\u3000-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20\uff3b-\uff3e\uff5b-\uff65]"
)
# `#2024`, `a#b` and the emoji of a `#` key are no tags.
_TAG = re.compile(rf"#(?<![^\s>]#)(?![\d/]++(?!{_IN_TAG})|[-/\ufe0f\u20e3])({_IN_TAG}{{1,{MAX_NAME}}}+)")
_ID = re.compile(r"(?:id::|(?:ID|id):(?= \d{12})) ++([\w-]{1,100}+)")  # a Logseq block's, or Zettlr's


class Prose(NamedTuple):
    heading: str
    tags: list[str]
    links: list[str]
    ids: list[str]
    tasks: list[str]
    days: list[float]


def links_in(path: str, text: str) -> list[str]:
    """For text that is not markdown: front matter and raw HTML."""
    found = dict.fromkeys(match.groups("") for match in _WIKILINK.finditer(text)) if "[[" in text else {}
    if "](" in text:
        found |= dict.fromkeys((unquote(match[1]), "") for match in _FILE_LINK.finditer(text))
    return [link for url, label in found for link in make_links(path, url, label)]


def read_prose(path: str, body: str) -> Prose:
    if len(body) > MAX_PARSED:  # a link or a task in code counts past this point, which errs toward keeping
        cut = body.rfind("\n", 0, MAX_PARSED) + 1
        prose, rest = read_prose(path, body[:cut]), body[cut:]
        tasks = read_tasks(rest, rendered=False)
        return prose._replace(
            links=prose.links + links_in(path, rest),
            ids=prose.ids + _ID.findall(rest),
            tasks=prose.tasks + tasks.open,
            days=prose.days + tasks.days + planned_days(rest),
        )
    html = _PARSER.html(_LIST_UNDER_HEADING.sub(r"\1", body) if "\t" in body else body)
    heading = ""
    if opening := _HEADING.search(html):
        heading = html[opening.end() : html.find("</h", opening.end())]
        heading = unescape(_MARKUP.sub("", heading) if "<" in heading else heading)
    links = [link for url, label in _LINK.findall(html) for link in _links(path, url, label)]
    tags = []
    if "#" in html or "[" in html:
        prose = _CODE.sub("", html)
        links += links_in(path, prose)
        tags = _TAG.findall(_MARKUP.sub(">", prose)) if _TAG.search(prose) else []
    found = Prose(heading, tags, links, [], [], [])
    if "<li>" in html:
        tasks = read_tasks(html)
        found.tasks.extend(tasks.open)
        found.days.extend(tasks.days)
    if ":" in body:
        prose = _CODE.sub("", html)
        found.ids.extend(_ID.findall(prose) if "id:" in prose or "ID:" in prose else ())
        found.days.extend(planned_days(prose))
    return found


def _links(path: str, url: str, label: str) -> list[str]:
    if "%" in url or "&" in url:
        url, label = unquote(unescape(url).partition("#")[0]), unescape(label)
    return make_links(path, url, label)
