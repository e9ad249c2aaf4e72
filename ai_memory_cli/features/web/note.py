"""A note's markdown as HTML that can run no script and load nothing from elsewhere.

nh3 leaves only harmless tags, in one spelling. Every link and picture is then written again, by us.
"""

import re
from collections import Counter
from collections.abc import Callable
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import unquote

import nh3
from markupsafe import Markup
from pyromark import Markdown, Options

from ...api import Address, Target
from ...core.values.paths import stem
from .site import Site

MAX_SHOWN = 300_000  # characters
_MAX_DEPTH = 400  # of tags within tags. An HTML parser's time grows with its square
_PICTURES = {name: name for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")} | {
    "jpg": "jpeg",
    "svg": "svg+xml",
}

_PARSER = Markdown(
    options=Options.ENABLE_WIKILINKS
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TABLES
    | Options.ENABLE_TASKLISTS
)
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "aside", "article"} | {"input"},
    attributes={
        "a": {"href", "data-to"},
        "img": {"src", "data-to", "alt", "width"},
        "div": {"id"},
        "input": {"checked"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    set_tag_attribute_values={"input": {"type": "checkbox", "disabled": ""}},
    allowed_classes={"div": {"footnote-definition"}, "dl": {"properties"}},
    link_rel=None,
)
_LIST_UNDER_HEADING = re.compile(r"^(#.*\n)\t(?=- )", re.MULTILINE)  # Logseq's; CommonMark would call it code
# A Logseq page's first lines, which are shown as its properties, and the keys that Logseq itself hides.
_LOGSEQ_KEYS = re.compile(
    r"\A(?:[\w-]++:: .*+\n?)++|^[ \t]++(?:id|collapsed|created-at|updated-at):: \S++\n", re.MULTILINE
)
_ANY_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)")
_NEVER_NESTED = {"br", "hr", "img", "input", "p", "li", "td", "th", "tr"}
# These are for nh3's output alone, where `<` in text and `"` in a value are always escaped.
_TAG = re.compile(r'<([a-z0-9]++)((?: [a-z-]++="[^"]*+")*+)>([^<]*+)')
_ATTRIBUTE = re.compile(r' ([a-z-]++)="([^"]*+)"')
_CALLOUT = re.compile(r"^\[!(\w++)\][+-]? *+(.*+)\n?")
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif|webp);")
_WIDTH = re.compile(r"([0-9]{1,4})(?:x[0-9]+)?")  # `![[plan.png|300]]`


class _Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    text: str  # the HTML up to the next tag
    in_link: bool = False

    @classmethod
    def of(cls, match: re.Match[str]) -> "_Tag":
        return cls(match[1], {key: unescape(value) for key, value in _ATTRIBUTE.findall(match[2])}, match[3])

    @property
    def address(self) -> str:
        return next(filter(None, map(self.attributes.get, ("data-to", "href", "src"))), "").strip()

    @property
    def link(self) -> Address | None:
        """What it names in the vault, if it names anything there."""
        address = self.address
        if not address or address.startswith("#") or _WEB.match(address) or _EMBEDDED.match(address):
            return None
        return Address(address, unescape(self.text) if self.name == "a" else "")


def render(
    site: Site, page: str, title: str, properties: dict[str, tuple[str, ...]], markdown: str
) -> Markup:
    """`page` is where links start from. A first heading that only repeats `title` is left out."""
    markdown = markdown[:MAX_SHOWN].replace("\r\n", "\n")
    prose = _LOGSEQ_KEYS.sub(lambda keys: "" if properties or keys.start() else keys[0], markdown)
    html = _PARSER.html(_LIST_UNDER_HEADING.sub(r"\1", prose))
    html = _table(properties) + html.removeprefix(f"<h1>{escape(title, quote=False)}</h1>")
    if _too_deep(html):
        html = f"<pre>{escape(markdown)}</pre>"
    # nh3 would take `[[Plan: May]]` for an address with an unknown scheme, and drop it.
    html = _CLEANER.clean(html.replace('<a href="', '<a data-to="').replace('<img src="', '<img data-to="'))
    links = list({link for match in _TAG.finditer(html) if (link := _Tag.of(match).link)})
    targets: dict[Address, Target] = site.vault.targets(page, links) if links else {}

    link_ends = {match.end() for match in _TAG.finditer(html) if match[1] == "a"}

    def rewrite(match: re.Match[str]) -> str:
        tag = _Tag.of(match)._replace(in_link=match.start() in link_ends)
        write, link = _WRITERS.get(tag.name), tag.link
        return write(site, tag, targets.get(link) if link else None) if write else match[0]

    return Markup(_TAG.sub(rewrite, html).strip())


def picture_type(path: str) -> str | None:
    kind = _PICTURES.get(path.rpartition(".")[2].lower())
    return kind and f"image/{kind}"


def _table(properties: dict[str, tuple[str, ...]]) -> str:
    def shown(value: str) -> str:
        if _WEB.match(value):
            return f'<a href="{escape(value)}">{escape(value)}</a>'
        return _PARSER.html(value.replace("<", "&lt;")) if "[[" in value else f"<p>{escape(value)}</p>"

    rows = "".join(
        f"<dt>{escape(name)}</dt><dd>{''.join(map(shown, values))}</dd>"
        for name, values in properties.items()
        if values and name not in ("title", "tags")  # the heading has those
    )
    return f'<dl class="properties">{rows}</dl>' if rows else ""


def _too_deep(html: str) -> bool:
    opened: Counter[str] = Counter()
    depth = 0
    for closing, name in _ANY_TAG.findall(html.lower()):
        if name not in _NEVER_NESTED and (opened[name] or not closing):
            step = -1 if closing else 1
            opened[name] += step
            if (depth := depth + step) > _MAX_DEPTH:
                return True
    return False


def _anchor(text: str) -> str:
    """One id for a heading, whether a link spells it as Obsidian does or as GitHub does."""
    return "note-" + "".join(filter(str.isalnum, text.casefold()))


def _opening(site: Site, address: str, target: Target | None) -> str:
    """The `<a>` for a link."""
    _, mark, heading = address.partition("#")
    fragment = f"#{_anchor(unquote(heading))}" if mark else ""
    if _WEB.match(address):
        return f'<a class="outside" href="{escape(address)}" rel="noopener noreferrer" target="_blank">'
    if address.startswith("#"):
        return f'<a href="{fragment}">'
    if target is None:
        return '<a class="broken" title="Nothing in the vault has this name">'
    href = escape(site.url("/file" if target.kind == "file" else "/page", path=target.path) + fragment)
    trashed = ' class="trashed" title="In the trash"' if target.kind == "trash" else ""
    return f'<a href="{href}"{trashed}>'


def _link(site: Site, tag: _Tag, target: Target | None) -> str:
    label = tag.text
    if target and "." in (name := stem(target.path)) and name in label and name not in tag.address:
        label = escape(unquote(tag.address))  # Dendron writes `[[label|dotted.target]]`
    return _opening(site, tag.address, target) + label


def _picture(site: Site, tag: _Tag, target: Target | None) -> str:
    alt, address = tag.attributes.get("alt", ""), tag.address
    size = _WIDTH.fullmatch(tag.attributes.get("width") or alt.rpartition("|")[2])
    if target and target.kind == "file" and picture_type(target.path):
        source = site.url("/file", path=target.path)
    elif _EMBEDDED.match(address):
        source = address
    else:  # a picture on the web, an embedded page, or a file that is missing
        label = alt if alt and not size else unquote(address.rpartition("/")[2])[:80]
        kind = "Web picture, not loaded: " if _WEB.match(address) else ""
        shown = (
            escape(label) if tag.in_link else f"{kind}{_opening(site, address, target)}{escape(label)}</a>"
        )
        return f'<span class="embed">{shown}</span>{tag.text}'
    width = f' width="{size[1]}"' if size else ""
    return f'<img src="{escape(source)}" alt="{escape(alt)}" loading="lazy"{width}>{tag.text}'


def _heading(site: Site, tag: _Tag, target: Target | None) -> str:
    return f'<{tag.name} id="{_anchor(unescape(tag.text))}">{tag.text}'


def _division(site: Site, tag: _Tag, target: Target | None) -> str:
    if tag.attributes.get("class") and (name := tag.attributes.get("id")):
        return f'<div class="footnote" id="{_anchor(name)}">{tag.text}'
    return f"<div>{tag.text}"


def _paragraph(site: Site, tag: _Tag, target: Target | None) -> str:
    """Obsidian's `> [!tip] Title` gets its title in bold."""
    return "<p>" + _CALLOUT.sub(lambda m: f'<b class="callout">{m[2] or m[1].capitalize()}</b>', tag.text)


_WRITERS: dict[str, Callable[[Site, _Tag, Target | None], str]] = {
    "a": _link,
    "img": _picture,
    "div": _division,
    "p": _paragraph,
} | {f"h{level}": _heading for level in range(1, 7)}
