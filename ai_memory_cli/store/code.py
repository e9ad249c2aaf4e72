"""Telling real code from the text that markdown takes for code."""

import re
from html import unescape
from typing import Any, NamedTuple

import pyromark

_MAX_EXAMINED = 2**18  # characters. In a longer page, a block with no language may have links

# A plug-in's fence can have any name, so it is the languages that are listed.
_LANGUAGES = frozenset(
    """asm awk bash bat c c# c++ clj clojure cmake cmd console cpp cs csharp css csv dart diff dockerfile edn
    elisp elixir erlang fish go graphql groovy haskell hcl html http ini java javascript js json json5 jsonc
    jsx julia kotlin latex lisp log lua make makefile markdown matlab md nginx nix ocaml patch perl php plain
    plaintext powershell ps1 py python r rb regex rs ruby rust scala scheme scss sh shell sql svelte swift tex
    text toml ts tsx txt typescript vim vue xml yaml yml zig zsh""".split()  # noqa: SIM905
)
_BLOCK = re.compile(r'<pre><code(?: class="language-([^"]*+)")?>([^<]*+)')
_CALLOUT = re.compile(r"ad-|\{(?:note|tip|warning|important|seealso|admonition)\}")
_LIST_ITEM = re.compile(r"(?m)^[ \t]*+(?:[-*+]|\d++[.)]) ")
_INDENTS_TEXT = re.compile(r'(?m)^(?:\t|!!! |\?\?\?\+? |=== ")')  # as outliners and MkDocs do


class Disguised(NamedTuple):
    prose: list[str]  # callouts and indented lists
    others: list[str]  # queries, diagrams and the like, which may have links but have no tags or tasks


def disguised(body: str, html: str) -> Disguised:
    """The blocks of a rendered page that are no real code."""
    found, unnamed = Disguised([], []), []
    for language, block in _BLOCK.findall(html):
        if not language:
            unnamed.append(block)
        elif _CALLOUT.match(language):
            found.prose.append(unescape(block))
        elif language.lower().partition(":")[0] not in _LANGUAGES:
            found.others.append(unescape(block))
    if len(body) > _MAX_EXAMINED:
        found.others.extend(map(unescape, unnamed))
    elif unnamed and ("\t" in body or "    " in body):
        may_be_text = bool(_INDENTS_TEXT.search(body))
        for block in _indented(body):
            if _LIST_ITEM.search(block):
                found.prose.append(block)
            elif may_be_text:
                found.others.append(block)
    return found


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
