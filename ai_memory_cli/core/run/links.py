"""Following links through the catalogue. `values/links.py` has the rules."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from zlib import crc32

from ..cache.catalogue import BOARD, LIVE, TRASHED, Catalogue, listed
from ..cache.database import IN_LIST
from ..values.links import TITLE, answering, candidates, keys_of, names, resolve
from ..values.page import Link, Note
from ..values.paths import TRASH, fold


def linkers(catalogue: Catalogue, notes: Sequence[Note], but: frozenset[str]) -> dict[str, frozenset[str]]:
    """For each of these pages that has any, the files that link to it. Pages of one name share a set.

    `but` are trashed pages whose links do not count.
    """
    # A link to a trashed page's path still means that page, even if another file stands there now.
    live = _owners(note for note in notes if not note.in_trash)
    trashed = _owners(note for note in notes if note.in_trash)
    sources = _sources(catalogue, keys_of([*live, *trashed]), but)
    reached: dict[str, set[frozenset[str]]] = defaultdict(set)
    for ours in filter(None, (live, trashed)):
        for name, paths in _by_name(catalogue, sources, ours, in_trash=ours is trashed).items():
            for path in ours[name]:
                reached[path].add(paths)
    return {
        path: sets.pop() if len(sets) == 1 else frozenset().union(*sets) for path, sets in reached.items()
    }


def maybe_linked_in_trash(catalogue: Catalogue, also: set[str]) -> set[str]:
    """The trashed pages that a live page, a board or a file of `also` may link to. No other is linked to.

    That takes two passes over the catalogue, so the answer is kept until a row changes.
    """
    own = catalogue.column(f"SELECT links FROM pages WHERE path {IN_LIST}", listed(also))
    keys = {key for lines in own for key in lines.split("\n")}
    asked = catalogue.version, crc32(listed(sorted(keys)).encode())
    answered, ids = catalogue.recall("linked in the trash") or (None, [])
    if answered != asked:
        named = catalogue.named(answering(keys.union(catalogue.lines("links", LIVE, BOARD))), TRASHED)
        # By their ids, since a purged page's name must not stay behind.
        ids = catalogue.column(f"SELECT id FROM pages WHERE path {IN_LIST}", listed(chain(*named.values())))
        catalogue.remember("linked in the trash", (asked, ids))
    return set(catalogue.column(f"SELECT path FROM pages WHERE id {IN_LIST}", listed(ids)))


def linking(catalogue: Catalogue, keys: set[str], but: Container[str] = ()) -> list[Note]:
    """The files that have a link with one of these index keys."""
    paths = (path for path, _ in catalogue.mentioning("links", keys) if path not in but)
    return [record.note for record in catalogue.at(paths)]


def from_outside(catalogue: Catalogue, notes: Iterable[Note]) -> dict[str, set[str]]:
    """For each of these pages, the live files that link to it in a catalogue that does not list it."""
    owners = _owners(notes)
    found: dict[str, set[str]] = defaultdict(set)
    for link, sources in _sources(catalogue, keys_of(owners)).items():
        for path in (path for name in resolve(link, owners) for path in owners[name]):
            found[path].update(source for source in sources if not source.startswith(TRASH))
    return found


def _owners(notes: Iterable[Note]) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for note in notes:
        for name in set(names(note)):
            owners.setdefault(name, []).append(note.path)
    return owners


def _sources(catalogue: Catalogue, keys: set[str], but: Container[str] = ()) -> dict[Link, list[str]]:
    """The links of the files that are `linking` so, and the files that have each."""
    sources = defaultdict(list)
    for note in linking(catalogue, keys, but):
        for link in note.links:
            sources[link].append(note.path)
    return sources


def _by_name(
    catalogue: Catalogue, sources: dict[Link, list[str]], ours: dict[str, list[str]], *, in_trash: bool
) -> dict[str, frozenset[str]]:
    """For each of our names that is linked to, the files that link to it."""
    found = defaultdict(set)
    unsure: dict[Link, list[str]] = {}
    for link, paths in sources.items():
        if (best := fold(link.spellings[0] if link.spellings else link.target)) in ours:
            found[best].update(paths)
        elif not ours.keys().isdisjoint(wanted := candidates(link)):
            unsure[link] = wanted  # it may prefer some other page, so the vault is searched
    named = _named(catalogue, {name for wanted in unsure.values() for name in wanted})
    live = {name for name, paths in named.items() if not all(path.startswith(TRASH) for path in paths)}
    # No trashed page takes a link from a live one. A title is a trashed page's only if no live page has it.
    known = named.keys() - {name for name in live if name.startswith(TITLE)} if in_trash else live
    for link in unsure:
        for name in resolve(link, known):
            if name in ours:
                found[name].update(sources[link])
    return {name: frozenset(paths) for name, paths in found.items()}


def _named(catalogue: Catalogue, wanted: set[str]) -> dict[str, list[str]]:
    """The pages, live or trashed, that answer to each name. A title that pages share names none of them."""
    named = catalogue.named(wanted, LIVE, TRASHED)
    for name in [name for name, paths in named.items() if len(paths) > 1 and name.startswith(TITLE)]:
        live = [path for path in named.pop(name) if not path.startswith(TRASH)]
        if len(live) == 1:
            named[name] = live
    return named


def reached(catalogue: Catalogue, links: set[Link]) -> dict[Link, list[str]]:
    named = _named(catalogue, {name for link in links for name in candidates(link)})
    return {link: sorted({path for name in resolve(link, named) for path in named[name]}) for link in links}
