"""Following links through the catalogue."""

from collections.abc import Iterable

from ...domain.links import TITLE, names, resolve, targets
from ...domain.page import Note
from ...domain.paths import TRASH
from ...index.catalogue import Catalogue


def linkers(catalogue: Catalogue, notes: Iterable[Note]) -> dict[str, frozenset[str]]:
    """For each of these pages that has any, the files that link to it. Pages of one name share a set."""
    owners: dict[str, list[str]] = {}
    for note in notes:
        for name in names(note):
            owners.setdefault(name, []).append(note.path)
    mentions = {name.removeprefix(TITLE) for name in owners} | owners.keys()
    sources = catalogue.mentioning("links", mentions)
    links = [
        (source, link)
        for source, text in sources
        for link in text.split("\n")
        if link in mentions or ("\t" in link and not mentions.isdisjoint(link.split("\t")))
    ]
    # A link may prefer some other page to ours. Only then must the vault's names be searched.
    unsure = {link for _, link in links if link not in owners}
    named = _named(catalogue, {name for link in unsure for name in _rivals(targets(link), owners)})
    known = named.keys() | {name for name in owners if not name.startswith(TITLE)}
    known |= {name for name, paths in owners.items() if len(paths) == 1 and paths[0].startswith(TRASH)}
    found: dict[str, set[str]] = {}
    for source, link in links:
        target = resolve(link, known) if link in unsure else link
        if target and target in owners:
            found.setdefault(target, set()).add(source)
    reached: dict[str, frozenset[str]] = {}
    for name, paths in found.items():
        shared = frozenset(paths)
        for path in owners[name]:
            reached[path] = reached[path] | shared if path in reached else shared
    return reached


def _rivals(candidates: list[str], ours: dict[str, list[str]]) -> list[str]:
    """The names that must be looked up to know whether a link takes one of ours."""
    for index, name in enumerate(candidates):
        if name in ours:
            return candidates if name.startswith(TITLE) else candidates[:index]
    return []


def _named(catalogue: Catalogue, wanted: set[str], *, trashed: bool = False) -> dict[str, list[str]]:
    """A title that many pages share is a template's heading, and names none of them."""
    named = catalogue.named(wanted, trashed=trashed)
    return {name: paths for name, paths in named.items() if len(paths) == 1 or not name.startswith(TITLE)}


def destinations(
    catalogue: Catalogue, links: Iterable[str], *, trashed: bool = False
) -> dict[str, list[str]]:
    """The live pages, or the trashed ones, that each link reaches. Empty where it reaches none."""
    links = set(links)
    known = _named(catalogue, {name for link in links for name in targets(link)}, trashed=trashed)
    return {link: sorted(known.get(resolve(link, known) or "", ())) for link in links}
