"""Following links through the catalogue. `values/links.py` has the rules."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from ..cache.catalogue import BOARD, LIVE, TRASHED, Catalogue
from ..values.links import TITLE, answering, candidates, index_keys, keys_of, names, resolve, unanswered
from ..values.page import Link, Note
from ..values.paths import TRASH

_MANY = 5000  # pages. For more, two passes over the catalogue cost less than working out all their names


def linkers(catalogue: Catalogue, notes: Sequence[Note], but: frozenset[str]) -> dict[str, frozenset[str]]:
    """For each of these pages that has any, the files that link to it. Pages of one name share a set.

    `but` are trashed pages whose links do not count.
    """
    if sum(note.in_trash for note in notes) > _MANY:
        linking = [record.note for record in catalogue.of_kind(TRASHED) if record.note.path not in but]
        linked = set(maybe_linked_in_trash(catalogue, linking))
        notes = [note for note in notes if note.path in linked or not note.in_trash]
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


def maybe_linked_in_trash(catalogue: Catalogue, also: Iterable[Note]) -> list[str]:
    """The trashed pages that a live page, a board or one of `also` may link to. No other is linked to."""
    keys = {*catalogue.lines("links", LIVE, BOARD), *(key for note in also for key in index_keys(note.links))}
    return catalogue.trashed_named(answering(keys))


def from_outside(catalogue: Catalogue, notes: Iterable[Note]) -> dict[str, set[str]]:
    """For each of these pages, the live files that link to it in a catalogue that does not list it."""
    owners = _owners(notes)
    found: dict[str, set[str]] = defaultdict(set)
    for link, sources in _sources(catalogue, keys_of(owners), frozenset()).items():
        for path in (path for name in resolve(link, owners) for path in owners[name]):
            found[path].update(source for source in sources if not source.startswith(TRASH))
    return found


def _owners(notes: Iterable[Note]) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for note in notes:
        for name in set(names(note)):
            owners.setdefault(name, []).append(note.path)
    return owners


def _sources(catalogue: Catalogue, keys: set[str], but: frozenset[str]) -> dict[Link, list[str]]:
    """The links that may reach a page with one of these keys, and the files that have each."""
    sources = defaultdict(list)
    for record in catalogue.at(path for path, _ in catalogue.mentioning("links", keys) if path not in but):
        for link in record.note.links:
            sources[link].append(record.note.path)
    return {link: paths for link, paths in sources.items() if not keys.isdisjoint(index_keys([link]))}


def _by_name(
    catalogue: Catalogue, sources: dict[Link, list[str]], ours: Collection[str], *, in_trash: bool
) -> dict[str, frozenset[str]]:
    """For each of our names that is linked to, the files that link to it."""
    found = defaultdict(set)
    unsure: dict[Link, list[str]] = {}
    for link, paths in sources.items():
        wanted = candidates(link)
        if wanted[0] in ours:
            found[wanted[0]].update(paths)
        elif any(name in ours for name in wanted):  # it may prefer some other page, so the vault is searched
            unsure[link] = wanted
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
    named = defaultdict(list)
    for path, own in catalogue.mentioning("names", wanted, f"+kind != {BOARD}"):
        for name in wanted.intersection(own.split("\n")):
            named[name].append(path)
    for name in [name for name, paths in named.items() if len(paths) > 1 and name.startswith(TITLE)]:
        live = [path for path in named.pop(name) if not path.startswith(TRASH)]
        if len(live) == 1:
            named[name] = live
    return dict(named)


def destinations(
    catalogue: Catalogue, links: Iterable[Link], *, trashed: bool = False
) -> dict[Link, list[str]]:
    """The live pages, or the trashed ones, that each link reaches. Empty where it reaches none."""
    links = set(links)
    named = _named(catalogue, {name for link in links for name in candidates(link)})
    reached = ((link, {path for name in resolve(link, named) for path in named[name]}) for link in links)
    return {link: sorted(p for p in paths if p.startswith(TRASH) == trashed) for link, paths in reached}


def doubtful(catalogue: Catalogue) -> list[Note]:
    """The live pages and boards with a link that may lead nowhere, or into the trash. No other has one."""
    keys = set(catalogue.lines("links", LIVE, BOARD))
    unsure = unanswered(keys, catalogue.lines("names", LIVE))
    unsure |= keys_of(answering(keys).intersection(catalogue.lines("names", TRASHED)))
    rows = catalogue.mentioning("links", unsure - {""}, f"+kind != {TRASHED}")
    return sorted(
        (record.note for record in catalogue.at(path for path, _ in rows)), key=lambda note: note.path
    )
