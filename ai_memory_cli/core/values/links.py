"""Links between pages: what an address may mean, however an app writes it, and the names of a page.

A false link keeps one page too long, and a missed one breaks a link. So a link that names no page exactly
reaches every page that it could mean: by title or id, and with case, spacing and punctuation aside.
"""

import posixpath
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, punctuation, whitespace
from unicodedata import category, normalize
from urllib.parse import unquote

from .page import Link, Note
from .paths import fold, is_markdown, without_suffix
from .patterns import pattern
from .times import DAY, day_of, iso_day

MAX_TARGET = 500  # characters. No file has a longer name

# Marks on a page's names. A typed name is looked up among the unmarked ones, and then among the titles.
TITLE = "="
_LOOSE = "~"  # compared as `loose` gives it
_HINT = TITLE + _LOOSE  # a loose name that, like a title, counts only if one page alone has it

_LOWER = bytes.maketrans(ascii_uppercase.encode(), ascii_lowercase.encode())
_NO_LETTERS = (punctuation + whitespace).encode()
_ACCENTS = pattern("[\u0300-\u036f\ufe0f]")
_MAY_HOLD_ID = pattern(r"[a-z]*+\d|.*?[a-f\d]{12}")
_LEADING_ID = pattern(r"((?:\d++[-_.]){0,2}\d++|(?=[a-z]*+\d)[a-z\d]{3,}+)[-_. ]++(.*[^\W\d].*)")
_LONG_ID = pattern(r"(?<![^\W_])(?:\d{12,17}|[0-9a-f]{32})(?![^\W_])")  # Zettlr's time, Notion's hash
_INDEX_PAGES = ("index", "_index", "readme")
_ATTACHMENT = pattern(
    r"(?i)\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|wav|ogg|webm|mov|canvas|base|csv|txt|json|html?|zip)$"
)

# The kinds of address that apps and site generators write.
_WORD = pattern(r"[^\W\d][\w-]{0,200}+")
_BARE = pattern(r"[a-zA-Z0-9_./-]*+")  # nothing in it needs decoding or cutting off
_DOTTED = pattern(r"[\w-]++(?:\.[\w-]++)++")
_WEB = pattern(r"(?i)(?:https?:|s?ftps?:)?//|(?:mailto|tel|data|command|javascript):\S")
_APP = pattern(r"(?i)[a-z][a-z0-9+.-]*+://")
_APP_TARGET = pattern(r"[?&](file|filepath|filename|path|page|title|note|name|id|uid|block-id)=([^&]++)")
_OWN_VAULT = pattern(r"dendron://[^/]*+/|file:(?!//)|@(?=/)")  # and Org's and Zola's ways to say so
_QUERY = pattern(r"\?\w++=.*")
_WEB_ENDING = pattern(r"(?:/index)?\.html?$|(?<=.)/$")
_EXTENSION = pattern(r"\.\d?[a-zA-Z]\w{0,9}$")

unquoted = lru_cache(maxsize=4096)(unquote)  # it is slow, and each address needs it several times


def loose(name: str) -> str:
    """A name without its case, accents, spacing and punctuation, unless that leaves nothing."""
    if name.isascii():
        letters = name.encode().translate(_LOWER, _NO_LETTERS).decode()
    else:
        plain = _ACCENTS.sub("", normalize("NFKD", fold(name[-MAX_TARGET:])).casefold())
        letters = "".join([char for char in plain if category(char)[0] in "LMN"])
    return letters or "".join(fold(name).split()).lstrip(_HINT + "/")


def names(note: Note) -> list[str]:
    """Every name that reaches this page. A whole path has a leading slash."""
    path = fold(without_suffix(note.home))
    exact = tails(path)
    own, whole = exact[-1], loose(path)
    if "___" in own or "%" in own:  # how Logseq spells a slash in a file name
        exact.append(unquote(own.replace("___", "/")))
    if "%" in path:  # a link's `%20` is decoded, even where it is part of the name
        exact += [unquote(name) for name in exact if "/" in name and "%" in name]
    if note.aliases:
        # A site's alias is an address such as `/old/`, which must not pass for another page's path.
        exact += filter(None, (fold(alias).lstrip("/") for alias in note.aliases))
    title = fold(note.title)
    found = ["/" + path, *exact, TITLE + title, f"{_LOOSE}/{whole}", _LOOSE + whole, _HINT + loose(title)]
    for name in exact[1:]:
        found.append(_LOOSE + loose(name))
    if note.ids or note.due or own in _INDEX_PAGES or _MAY_HOLD_ID.match(own):
        found += _other_names(note, path)
    return found


def _other_names(note: Note, path: str) -> list[str]:
    """By its ids, by its day, and for an index page by its folder."""
    folder, _, own = path.rpartition("/")
    ids = _LONG_ID.findall(own)
    for name in note.ids:
        ids += tails(without_suffix(name).strip("/").removesuffix(".html"))
    # `k7f2 Kiln` is `k7f2`, and a site's `2026-01-05-kiln` is `kiln`.
    hints = list(parts.groups()) if (parts := _LEADING_ID.fullmatch(own)) else []
    if (day := day_of(own)) is not None:
        hints.append(iso_day(day))
    if note.due is not None and 0 <= (note.created or 0) - note.due < DAY:  # its `date`
        hints.append(iso_day(note.due))
    found = [_LOOSE + loose(name) for name in ids] + [_HINT + loose(name) for name in hints]
    if folder and own in _INDEX_PAGES:
        found += [f"{_LOOSE}/{loose(folder)}", *(_LOOSE + loose(name) for name in tails(folder))]
    return found


def tails(path: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`."""
    found = [path]
    while "/" in path:
        found.append(path := path.partition("/")[2])
    return found


def index_keys(links: Iterable[Link]) -> list[str]:
    """A link can reach a page only if one of these is among the `keys_of` the page's names."""
    spellings = [spelling for link in links for spelling in link.spellings or (link.target,)]
    return ["/" + loose(spelling) if spelling.startswith("/") else loose(spelling) for spelling in spellings]


def keys_of(names: Iterable[str]) -> set[str]:
    return {name.lstrip(_HINT) for name in names if name.startswith((_LOOSE, _HINT))}


def answering(keys: Iterable[str]) -> set[str]:
    """The reverse of `keys_of`: a link with one of these keys reaches only pages with such a name."""
    return {mark + key for key in keys for mark in (_LOOSE, _HINT)}


def unanswered(keys: set[str], names: Iterable[str]) -> set[str]:
    """Those of these index keys that may reach no page with one of these names."""
    return {name[1:] for name in {_LOOSE + key for key in keys}.difference(names)}


def candidates(link: Link) -> list[str]:
    """Every name that a link may mean, best first."""
    spellings = link.spellings or (link.target,)
    return [name for spelling in spellings for name in (fold(spelling), *_near(spelling))]


def resolve(link: Link, known: Container[str]) -> list[str]:
    """The names that a link takes: its first exact one, and any near ones ahead of that."""
    found: list[str] = []
    for spelling in link.spellings or (link.target,):
        if (exact := fold(spelling)) in known:
            return [*found, exact]
        found += [name for name in _near(spelling) if name in known]
    return found


def _near(spelling: str) -> tuple[str, ...]:
    key = loose(spelling)
    if spelling.startswith("/"):
        return (f"{_LOOSE}/{key}",)
    return TITLE + fold(spelling), _LOOSE + key, _HINT + key


def maybe_orphans(notes: Sequence[Note]) -> set[str]:
    """The paths of these pages, but for the live ones that another of them links to by path or file name.

    That is most links, and needs none of the other names.
    """
    paths = (fold(without_suffix(note.path)) for note in notes)
    own = [("/" + path, path.rpartition("/")[2]) for path in paths]
    linked = {
        name
        for note, itself in zip(notes, own, strict=True)
        for link in (() if note.in_trash else note.links)
        if (name := fold(link.spellings[0] if link.spellings else link.target)) not in itself
    }
    return {n.path for n, itself in zip(notes, own, strict=True) if n.in_trash or linked.isdisjoint(itself)}


def is_attachment(link: Link) -> bool:
    """Whether a link's ending alone shows that it is for a picture or the like, and so for no page."""
    return bool(_ATTACHMENT.search(link.target))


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
    page = _WEB_ENDING.sub("", bare) if bare.endswith(("/", ".html", ".htm")) else bare  # as a site has it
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
    return " ".join(unquoted(url).rstrip("\\").splitlines()).strip()


def _target(url: str) -> str:
    """Without its heading or block. An encoded `#` in a file's name is part of it."""
    if _BARE.fullmatch(url):
        return url
    text = _QUERY.sub("", _decoded(url.partition("#")[0]))
    return text if is_markdown(text) else text.partition("#")[0].partition("^")[0].strip()


def _after_prefix(name: str) -> str:
    """Org writes `id:k7f2`, and other programs `project:kiln`."""
    _, colon, rest = name.partition(":")
    return rest if colon and not rest.startswith(" ") else ""


def _beside(folder: str, target: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(folder, target))
