"""Obsidian's markdown as HTML that is not yet safe.

What CommonMark would alter, such as the `*` in a formula, is set aside first. A numbered mark takes its
place, and `note.py` puts it back: drawn in prose, and as it was written in code.
"""

import re
from html import escape, unescape
from secrets import randbits
from typing import NamedTuple

from pyromark import Markdown, Options

# Two characters that Unicode keeps for a program's own use, around digits that no note can guess.
_SECRET = f"\ufdd0{randbits(48)}"
MARK = re.compile(f"{_SECRET}[0-9]++\ufdd1")
_MAX_FORMULA = 5000  # characters
_MAX_ADMONITIONS = 8  # within one another

PARSER = Markdown(
    options=Options.ENABLE_WIKILINKS
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TABLES
    | Options.ENABLE_TASKLISTS
)
_SYNTAX = re.compile(
    r"""
    # A fence, which may be an admonition: its first line, its options, and its text.
      ^(?P<indent>[ \t>]*+(?:(?:[-*+]|\d++[.)])[ ]++)?) (?P<fence>`{3,}+(?!.*`)|~{3,}+)
       [ ]*+(?:ad-(?P<kind>[\w-]++))?.*+
       (?P<head>(?:\n[ \t>]*+(?:title|collapse|icon|color):.*+)*+)
       (?P<text>(?s:.*?)) (?:\n[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)
    # An escape, code and addresses, which are only passed over.
    | \\. | (?<!`)(?P<ticks>`{1,9}+)(?!`).{1,999}?(?<!`)(?P=ticks)(?!`)
    | \[\[[^\[\]\n]*+\]\] | \]\([^()\s]*+\) | https?://[^\s<>]++
    # What is set aside.
    | (?P<comment>%%(?s:.*?)%%)
    | \$\$(?P<display>(?=[ ]*+[\n\\])(?s:.+?)|(?:(?!\n\n)(?s:.))+?)\$\$
    | \$(?P<inline>(?![\s$])(?:\\.|[^$\\`\n])++)(?<!\s)\$(?!\d)
    | (?<!=)==(?P<highlight>(?![\s=])(?:(?!==|\n\n)(?s:.))++)(?<!\s)==
    | (?:^|(?<=[ \]]))\^(?P<block>[a-zA-Z0-9-]++)[ ]*+$
    """,
    re.MULTILINE | re.VERBOSE,
)
_HEADING = re.compile(r"^(`{3,}+|~{3,}+)(?s:.*?)(?:^\1|\Z)|^(?P<level>#{1,6}) (?P<title>.*+)", re.MULTILINE)
_CALLOUT = re.compile(r"<blockquote>\n<p>\[!([\w-]++)(?:\|[^\]\n]*+)?\]([+-]?) *+(.*?)(?:<br />)?(\n|</p>)")

# latex2mathml lines up `align*`, but not its relatives, and would number what Obsidian does not.
_ALIGNED = re.compile(r"(\\(?:begin|end))\s*+\{(?:align|aligned|eqnarray|gather|gathered|multline)\*?\}")
_ALPHABET = re.compile(r"(\\math(?:bb|cal|frak|scr))(?: ++(\w)|\{(\w++)\})")  # Chromium needs `\mathbb{R}`
_MACRO = re.compile(r"\\(?:def|newcommand|newenvironment|DeclareMathOperator)")  # these can grow without end
_LAYOUT = re.compile(  # the attributes that are kept. `\href` and `\style` would give others
    r"(?:math|column|row|display|line|script)[a-z]*|[lr]space|m(?:in|ax)size|accent|depth|fence|form|height"
    r"|movablelimits|notation|separator|stretchy|voffset|width"
)
_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3, "mover": 2, "munder": 2}


class Aside(NamedTuple):
    source: str
    html: str  # safe


def to_html(markdown: str, asides: dict[str, Aside]) -> str:
    """With a mark for each thing that it adds to `asides`."""
    return _CALLOUT.sub(_callout, PARSER.html(_set_aside(markdown, asides)))


def anchor(text: str) -> str:
    """One id for a heading or a block, whether a link spells it as Obsidian does or as GitHub does."""
    return "note-" + "".join(filter(str.isalnum, text.casefold()))


def part_named(markdown: str, name: str) -> str:
    """The block `^name`, or the section under the heading `name`. Empty if there is none."""
    if not name:
        return markdown
    if name.startswith("^"):
        trimmed = "".join(f"{line.rstrip()}\n" for line in markdown.splitlines())
        before, found, _ = trimmed.partition(f"{name}\n")
        block = before.rstrip().rpartition("\n\n")[2] if found else ""
        last = block.rpartition("\n")[2].lstrip()
        return last if before.endswith(" ") and re.match(r"([-*+]|\d++\.) ", last) else block  # a list's item
    headings = [found for found in _HEADING.finditer(markdown) if found["level"]]
    for number, heading in enumerate(headings):
        if anchor(heading["title"]) == anchor(name):
            ends = (later.start() for later in headings[number + 1 :] if later["level"] <= heading["level"])
            return markdown[heading.start() : next(ends, None)]
    return ""


def _set_aside(markdown: str, asides: dict[str, Aside], depth: int = 0) -> str:
    def mark(source: str, html: str) -> str:
        asides[name := f"{_SECRET}{len(asides)}\ufdd1"] = Aside(source, html)
        return name

    def replace(found: re.Match[str]) -> str:
        if found["kind"] and depth < _MAX_ADMONITIONS:
            return _set_aside(_as_callout(*found.group("indent", "kind", "head", "text")), asides, depth + 1)
        if found["highlight"]:
            inside = _set_aside(found["highlight"], asides, depth)
            return mark("==", "<mark>") + inside + mark("==", "</mark>")
        if found["display"] or found["inline"]:
            source = re.sub(r"\n[ \t]*+>[ >]*+", "\n", found[0])  # as the quote around it would be read
            return mark(found[0], _formula(source, block=bool(found["display"])))
        if found["block"]:
            return mark(found[0], f'<span id="{anchor(found["block"])}"></span>')
        return mark(found[0], "") if found["comment"] else found[0]

    return _SYNTAX.sub(replace, markdown)


def _as_callout(indent: str, kind: str, head: str, text: str) -> str:
    """The Admonition plug-in's fence, written as the callout that it stands for."""
    options = dict(re.findall(r"(\w++): *+(.*+)", head))
    fold = {"none": "", "false": "", "open": "+"}.get(options.get("collapse", "none").strip(), "-")
    margin = re.sub(r"[^>\t]", " ", indent)
    lines = "".join(f"\n{margin}> {line.removeprefix(margin)}" for line in text.split("\n")[1:])
    return f"{indent}> [!{kind}]{fold} {options.get('title', '')}\n{margin}>{lines}\n{margin}"


def _callout(found: re.Match[str]) -> str:
    kind, fold, title, end = found.groups()
    opening, title = f'<blockquote data-kind="{kind.lower()}">', title or kind.capitalize()
    rest = "<p>" if end == "\n" else ""
    if fold:  # the end of the quote closes it
        return f"{opening}<details{' open' if fold == '+' else ''}><summary>{title}</summary>{rest}"
    return f'{opening}<p class="callout-title">{title}</p>{rest}'


def _formula(source: str, *, block: bool) -> str:
    """As MathML, which a browser draws with no script, or else as it was written."""
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element  # it takes longer to load than a page to draw

    as_written = f'<code class="formula" title="This formula could not be drawn">{escape(source)}</code>'
    if len(source) > _MAX_FORMULA or _MACRO.search(source):
        return as_written
    latex = _ALIGNED.sub(r"\1{align*}", source[2:-2] if block else source[1:-1])
    latex = _ALPHABET.sub(lambda m: "{" + "".join(f"{m[1]}{{{one}}}" for one in m[2] or m[3]) + "}", latex)
    try:
        math = convert_to_element(latex, display="block" if block else "inline")
        for element in math.iter():
            text = element.text or ""  # what it does not know, it leaves as text
            if "\\" in text or text in ("&", "}") or len(element) != _PARTS.get(element.tag, len(element)):
                return as_written
            is_function = element.tag == "mi" and len(text) > 1 and text.isalpha()
            element.text = f"\N{THIN SPACE}{text}\N{THIN SPACE}" if is_function else unescape(text)
            element.attrib = {name: value for name, value in element.items() if _LAYOUT.fullmatch(name)}
        return tostring(math, encoding="unicode")
    except Exception:  # its errors share no other class
        return as_written
