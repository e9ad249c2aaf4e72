"""From the address in a link, as any notes app or site generator writes it, to a `Link`."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

from .days import day_of
from .links import MAX_TARGET, tails
from .page import Link
from .paths import is_markdown, without_suffix
from .times import iso_day

_WORD = re.compile(r"[^\W\d][\w-]{0,200}+")
_DOTTED = re.compile(r"[\w-]++(?:\.[\w-]++)++")
_WEB = re.compile(r"(?:https?:|s?ftps?:)?//|(?:mailto|tel|data|command|javascript):\S", re.IGNORECASE)
_APP = re.compile(r"[a-z][a-z0-9+.-]*+://", re.IGNORECASE)
_APP_TARGET = re.compile(r"[?&](file|filepath|filename|path|page|title|note|name|id|uid|block-id)=([^&]++)")
_OWN_VAULT = re.compile(r"dendron://[^/]*+/|file:(?!//)|@(?=/)")  # and Org's and Zola's ways to say so
_QUERY = re.compile(r"\?\w++=.*")
_WEB_ENDING = re.compile(r"(?:/index)?\.html?$|(?<=.)/$")
_EXTENSION = re.compile(r"\.\d?[a-zA-Z]\w{0,9}$")


def make_links(source: str, url: str, label: str = "", form: str = "wiki") -> Sequence[Link]:
    """What an address in the page `source` may mean. Nothing, for a web address or the page's own heading.

    `form` is "relative" for a link in markdown or HTML. A leading `/` or `./` decides the form by itself.
    """
    if _WORD.fullmatch(url) and (label == url or not label):
        return [Link(url, (), False, form)]
    if _WEB.match(url := url.strip()) or len(url) > 9 * MAX_TARGET:
        return []
    return _links_from(source.rpartition("/")[0], _without_vault(url), label[:MAX_TARGET], form)


@lru_cache(maxsize=4096)  # pages of one folder tend to link to the same ones
def _links_from(folder: str, url: str, label: str, form: str) -> Sequence[Link]:
    if _APP.match(url):
        return _app_links(url)
    target = _target(url)
    if not (bare := without_suffix(target)).strip("/") or len(bare) > MAX_TARGET:
        return []
    page = _WEB_ENDING.sub("", bare)  # as a site serves it
    if bare.startswith("/"):  # a site's root is seldom the vault's
        return [_link("rooted", bare, page, *tails(page[1:]))]
    if bare.startswith(("./", "../")):  # to a site, each page is a folder, so `../kiln/` may be beside it
        name = "" if bare != target else tails(page)[-1]
        return [_link("relative", _beside(folder, bare), _beside(folder, page), name)]
    if bare != target:  # a file: beside this page, else by name. Obsidian tries the vault's root first
        beside = _beside(folder, bare)
        dotted = "" if target.lower().endswith(".md") else target  # `topic.markdown` may be a page's name
        link = _link(form, dotted, beside, bare, _after_prefix(bare), shown=beside[1:])
        return [link, Link(bare, ("/" + bare,), True)] if folder else [link]
    if page != bare:
        return [_link(form, bare, _beside(folder, page), *tails(page))]
    return _named(form, bare, _decoded(url), _target(_without_vault(label)))


def _named(form: str, name: str, whole: str, label: str) -> list[Link]:
    """A name may hold a `#` of its own, be a day, or end in a heading as Bear's `page/heading` does."""
    is_file = _EXTENSION.search(name)  # the date in a picture's name is no link to that day
    day = None if is_file else day_of(name)
    page = "" if is_file or day is not None else name.rpartition("/")[0]
    spellings = (whole[:MAX_TARGET], name, "" if day is None else iso_day(day), _after_prefix(name))
    link = _link(form, *spellings, label, page, shown=name)
    # Dendron writes `[[label|dotted.target]]`.
    return [_link(form, label, name), link] if label != name and _DOTTED.fullmatch(label) else [link]


def anywhere(path: str, form: str) -> list[Link]:
    """A guess at a path from some other root, which may lie above or below the vault's."""
    bare = without_suffix(path[-MAX_TARGET:].replace("\\", "/").replace("\n", " ").strip("/"))
    return guesses([_link(form, "/" + bare, *tails(bare))]) if bare else []


def guesses(links: Sequence[Link]) -> list[Link]:
    return [Link(link.target, link.spellings, True, link.form) for link in links]


def _app_links(url: str) -> list[Link]:
    """`obsidian://open?file=kiln`, `logseq://graph/notes?page=kiln`, `file:///notes/kiln.md` and so on."""
    named = _APP_TARGET.findall(url) or [("path", url.partition("://")[2])]
    return [
        link for key, name in named for link in anywhere(_target(name), "rooted" if "path" in key else "wiki")
    ]


def _link(form: str, *spellings: str, shown: str = "") -> Link:
    unique = tuple(dict.fromkeys(filter(None, spellings)))
    shown = shown or unique[0].removeprefix("/")
    return Link(shown, () if unique == (shown,) else unique, False, form)


def _without_vault(url: str) -> str:
    return url[prefix.end() :] if (prefix := _OWN_VAULT.match(url)) else url


def _decoded(url: str) -> str:
    """Also without the backslash that escapes a pipe in a table."""
    return " ".join(unquote(url).rstrip("\\").splitlines()).strip()


def _target(url: str) -> str:
    """Without its heading or block. An encoded `#` in a file's name is part of it."""
    text = _QUERY.sub("", _decoded(url.partition("#")[0]))
    return text if is_markdown(text) else text.partition("#")[0].partition("^")[0].strip()


def _after_prefix(name: str) -> str:
    """Org writes `id:k7f2`, and other programs `project:kiln`."""
    _, colon, rest = name.partition(":")
    return rest if colon and not rest.startswith(" ") else ""


def _beside(folder: str, target: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(folder, target))
