"""A note as HTML that can run no script and load nothing from elsewhere.

nh3 leaves only harmless tags, in one spelling. Every link and picture is then written again, by us.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from html import escape, unescape
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote

import nh3
from markupsafe import Markup

from ...api import Address, Target, Vault
from ...core.values.paths import stem
from .obsidian import MARK, PARSER, Aside, anchor, part_named, to_html

MAX_SHOWN = 300_000  # characters, with those of embedded pages
_MAX_EMBEDS = 30
_MAX_DEPTH = 400  # of tags within tags. An HTML parser's time grows with its square
_PICTURES = ("png", "jpg", "jpeg", "gif", "webp", "avif", "bmp", "svg")

_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "aside", "article"} | {"input"},
    attributes={
        "a": {"href", "data-to"},
        "img": {"src", "data-to", "alt", "width"},
        "blockquote": {"data-kind"},
        "details": {"open"},
        "div": {"id"},
        "input": {"checked"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    set_tag_attribute_values={"input": {"type": "checkbox", "disabled": ""}},
    allowed_classes={"div": {"footnote-definition"}, "dl": {"properties"}, "p": {"callout-title"}},
    link_rel=None,
)
_LIST_UNDER_HEADING = re.compile(r"^(#.*\n)\t(?=- )", re.MULTILINE)  # Logseq's; CommonMark would call it code
# A Logseq page's first lines, which are shown as its properties, and the keys that Logseq itself hides.
_LOGSEQ_KEYS = re.compile(
    r"\A(?:[\w-]++:: .*+\n?)++|^[ \t]++(?:id|collapsed|created-at|updated-at):: \S++\n", re.MULTILINE
)
_ANY_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)")
_NEVER_NESTED = {"br", "hr", "img", "input", "p", "li", "td", "th", "tr"}
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_INLINE_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);")
_WIDTH = re.compile(r"([0-9]{1,4})(?:x[0-9]+)?")  # `![[plan.png|300]]`
# These are for nh3's output alone, where `<` in text and `"` in a value are always escaped.
_TAG = re.compile(r'(?:<(/?[a-z0-9]++)((?: [a-z-]++="[^"]*+")*+)>|\A)([^<]*+)')
_ATTRIBUTE = re.compile(r' ([a-z-]++)="([^"]*+)"')
_BLOCKS = r"blockquote|br|d[dlt]|details|div|fig\w+|h[1-6r]|li|[ou]l|p|pre|summary|t(?:[dhr]|able|body|head)"
_BETWEEN_BLOCKS = re.compile(rf"(</?(?:{_BLOCKS})\b[^>]*+>)\n++|(?<!\n)\n++(?=</?(?:{_BLOCKS})\b|\Z)")
_BARE_ADDRESS = re.compile(r"\bhttps?://(?:[\w/#@=+~%$-]|&amp;|\([\w%-]*+\)|[.,:;!?*']++(?=[\w/#]))++")
_Properties = dict[str, tuple[str, ...]]


class _Tag(NamedTuple):
    name: str  # with its slash, if it closes
    attributes: dict[str, str]
    text: str  # the HTML up to the next tag

    @property
    def address(self) -> str:
        return next(filter(None, map(self.attributes.get, ("data-to", "href", "src"))), "").strip()

    @property
    def link(self) -> Address | None:
        """What it names in the vault, if it names anything there."""
        address = self.address
        if not address or address.startswith("#") or _WEB.match(address) or _INLINE_PICTURE.match(address):
            return None
        return Address(address, unescape(self.text) if self.name == "a" else "")


class Renderer:
    """For one page, and the pages that it embeds. `url` makes an address on our server."""

    def __init__(self, vault: Vault, url: Callable[..., str]) -> None:
        self.vault, self.url = vault, url
        self.room, self.embeds_left = MAX_SHOWN, _MAX_EMBEDS
        self.asides: dict[str, Aside] = {}
        self.within: list[tuple[str, str]] = []  # the pages and parts being drawn, which none may embed again

    def render(self, page: str, title: str, markdown: str, properties: _Properties, part: str = "") -> Markup:
        """A first heading that only repeats `title` is left out."""
        markdown = re.sub("\r\n?", "\n", markdown[: self.room])
        self.room -= len(markdown)
        prose = _LOGSEQ_KEYS.sub(lambda keys: "" if properties or keys.start() else keys[0], markdown)
        html = to_html(_LIST_UNDER_HEADING.sub(r"\1", prose), self.asides)
        html = _table(properties) + html.removeprefix(f"<h1>{escape(title, quote=False)}</h1>").lstrip()
        if _too_deep(html):
            html = f"<pre>{escape(markdown)}</pre>"
        # nh3 would take `[[Plan: May]]` for an address with an unknown scheme, and drop it.
        html = html.replace('<a href="', '<a data-to="').replace('<img src="', '<img data-to="')
        html = _BETWEEN_BLOCKS.sub(r"\1", _CLEANER.clean(html))  # each line break that is left was meant
        self.within.append((page, part))
        html = "".join(self._rewritten(page, html))
        self.within.pop()
        return Markup(html)

    def _rewritten(self, page: str, html: str) -> Iterator[str]:
        tags = [
            _Tag(name, {k: self._source(unescape(v)) for k, v in _ATTRIBUTE.findall(attributes)}, text)
            for name, attributes, text in _TAG.findall(html)
        ]
        links = list({link for tag in tags if (link := tag.link)})
        targets: dict[Address, Target] = self.vault.targets(page, links) if links else {}
        seen: Counter[str] = Counter()
        for place, tag in enumerate(tags):
            seen[tag.name] += 1
            text, target = tag.text, targets.get(link) if (link := tag.link) else None
            in_link = seen["a"] > seen["/a"]
            if tag.name == "a":
                yield self._opening(tag.address, target)
                text = _label(tag, target)
            elif tag.name == "img":
                yield self._picture(tag, target, in_link)
            elif re.fullmatch("h[1-6]", tag.name):
                inside = takewhile(lambda one: one.name[:2] != "/h", tags[place : place + 100])
                title = self._source(unescape("".join(one.text for one in inside)))
                yield f'<{tag.name} id="{anchor(title)}">'
            elif kind := tag.attributes.get("data-kind"):
                yield f'<blockquote class="callout {anchor(kind)}">'
            elif tag.name == "div":
                name = tag.attributes.get("class") and tag.attributes.get("id")
                yield f'<div class="footnote" id="{anchor(name)}">' if name else "<div>"
            elif tag.name:
                attributes = "".join(f' {name}="{escape(value)}"' for name, value in tag.attributes.items())
                yield f"<{tag.name}{attributes}>"
            if seen["code"] + seen["pre"] > seen["/code"] + seen["/pre"]:
                yield self._source(text, escape)
                continue
            if not in_link:
                text = _BARE_ADDRESS.sub(lambda m: f"{self._opening(unescape(m[0]), None)}{m[0]}</a>", text)
            text = (text.removeprefix("\n") if tag.name == "input" else text).replace("\n", "<br>")
            yield MARK.sub(lambda mark: self.asides[mark[0]].html, text)

    def _source(self, text: str, written: Callable[[str], str] = str) -> str:
        """With what was set aside put back as the note has it."""
        return MARK.sub(lambda mark: written(self.asides[mark[0]].source), text)

    def _opening(self, address: str, target: Target | None) -> str:
        """The `<a>` for a link."""
        fragment = f"#{anchor(unquote(address.rpartition('#')[2]))}" if "#" in address else ""
        if _WEB.match(address):
            return f'<a class="outside" href="{escape(address)}" rel="noopener noreferrer" target="_blank">'
        if address.startswith("#"):
            return f'<a href="{fragment}">'
        if target is None:
            return '<a class="broken" title="Nothing in the vault has this name">'
        href = self.url("/file" if target.kind == "file" else "/page", path=target.path)
        trashed = ' class="trashed" title="In the trash"' if target.kind == "trash" else ""
        return f'<a href="{escape(href + fragment)}"{trashed}>'

    def _picture(self, tag: _Tag, target: Target | None, in_link: bool) -> str:
        alt, address = tag.attributes.get("alt", ""), tag.address
        size = _WIDTH.fullmatch(tag.attributes.get("width") or alt.rpartition("|")[2])
        if target and target.kind == "file" and picture_type(target.path):
            source = self.url("/file", path=target.path)
        elif _INLINE_PICTURE.match(address):
            source = address
        else:  # a picture on the web, an embedded page, or a file that is missing
            label = escape(alt if alt and not size else unquote(address.rpartition("/")[2])[:80])
            if in_link:
                return f'<span class="embed">{label}</span>'
            link = f"{self._opening(address, target)}{label}</a>"
            if embedded := self._embedded(address, target):
                return f'<div class="embedded">{link}{embedded}</div>'
            kind = "Web picture, not loaded: " if _WEB.match(address) else ""
            return f'<span class="embed">{kind}{link}</span>'
        width = f' width="{size[1]}"' if size else ""
        return f'<img src="{escape(source)}" alt="{escape(alt)}" loading="lazy"{width}>'

    def _embedded(self, address: str, target: Target | None) -> str:
        """The page, heading or block that `![[address]]` shows. Empty where it can only be a link."""
        linked = target.path if target and target.kind == "page" else None
        page = self.within[-1][0] if address.startswith("#") else linked
        part = unquote(address.rpartition("#")[2]) if "#" in address else ""
        if not page or (page, part) in self.within or not self.embeds_left:
            return ""
        self.embeds_left -= 1
        text = part_named(self.vault.text(page)[:MAX_SHOWN], part)
        return str(self.render(page, stem(page), text, {}, part)) if len(text) <= self.room else ""


def picture_type(path: str) -> str | None:
    kind = path.rpartition(".")[2].lower()
    return "image/" + {"jpg": "jpeg", "svg": "svg+xml"}.get(kind, kind) if kind in _PICTURES else None


def _table(properties: _Properties) -> str:
    def shown(value: str) -> str:
        if _WEB.match(value):
            return f'<a href="{escape(value)}">{escape(value)}</a>'
        return PARSER.html(value.replace("<", "&lt;")) if "[[" in value else f"<p>{escape(value)}</p>"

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


def _label(tag: _Tag, target: Target | None) -> str:
    if target and "." in (name := stem(target.path)) and name in tag.text and name not in tag.address:
        return escape(unquote(tag.address))  # Dendron writes `[[label|dotted.target]]`
    if unescape(tag.text) == unquote(tag.address) and not _WEB.match(tag.address):
        return escape(unescape(tag.text).lstrip("#").replace("#", " > "))  # `[[Note#Heading]]`
    return tag.text
