"""What the embedding model makes of the episodic pages' statements. See `lessons.Meaning`."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...search.index.embedder import Vector
from ...search.index.fulltext import Section
from ...search.index.passages import passages
from ...search.index.vectors import Vectors
from .grouping import NEIGHBOURS, Group, Near, groups
from .lessons import Members
from .statements import Statements

_CROWD, _AROUND = 10, 150  # passages
_COMPARED, _PROBES = 3000, 8
_BLOCK = 256  # rows compared with all the others at once, which bounds the memory


class ModelMeaning:
    def __init__(self, said: Statements, vectors: Vectors, pages: Mapping[str, list[Section]]) -> None:
        self.said, self.embedder = said, vectors.embedder
        self.alone: dict[str, Vector] = {}
        self.around: dict[Members, list[tuple[float, int]]] = {}  # the nearest passages, closest first
        self.held: list[list[int]] = []  # for each passage, the statements in it
        self.paths: list[str] = []
        rows = []
        for path, sections in pages.items():
            starts, stored = _stored(vectors, sections)
            held: list[list[int]] = [[] for _ in starts]
            for number in said.of_page.get(path, ()) if starts else ():
                held[max(0, bisect_right(starts, said.all[number].start) - 1)].append(number)
            self.held += held
            self.paths += [path] * len(held)
            rows += stored
        self.rows = np.array(rows, np.float32).reshape(-1, self.embedder.dimensions)

    def proposals(self, least: float) -> Iterator[Group]:
        # A long page is on many subjects, and its passages would outnumber all the rest.
        brief = [row for row, held in enumerate(self.held) if held and self.said.all[held[0]].brief]
        paths = [self.paths[row] for row in brief]
        for group in groups(range(len(brief)), _neighbours(self.rows[brief], paths), paths, least):
            held = [self.held[brief[member]] for member in group.members]
            everyone = [number for own in held for number in own]
            yield group._replace(members=tuple(self._most_like(own, everyone) for own in held))

    def _most_like(self, own: Sequence[int], others: Sequence[int]) -> int:
        """The statement of a passage that brought it among these others, as far as words can tell."""
        said = self.said
        if len(own) == 1:
            return own[0]
        others = [other for other in others if other not in own][:20]
        return max(own, key=lambda one: (sum(said.likeness(one, o) for o in others), said.all[one].teaching))

    def alike(self, members: Members) -> float:
        rows = self._embed(members)
        return float(np.triu(rows @ rows.T, 1).max())

    def prepare(self, samples: Iterable[Members]) -> None:
        new = [sample for sample in dict.fromkeys(samples) if sample not in self.around]
        self._embed(member for sample in new for member in sample)
        for start in range(0, len(new), _BLOCK):
            block = new[start : start + _BLOCK]
            centres = np.array([self._embed(sample).sum(axis=0) for sample in block])
            centres /= np.linalg.norm(centres, axis=1, keepdims=True)
            for sample, rows, cosines in zip(block, *_top(centres @ self.rows.T, _AROUND), strict=True):
                self.around[sample] = sorted(zip(cosines.tolist(), rows.tolist(), strict=True), reverse=True)

    def outsiders(self, members: Members, paths: Set[str], count: int) -> tuple[float, list[int]]:
        self.prepare([members])
        nearest = [(cosine, row) for cosine, row in self.around[members] if self.paths[row] not in paths]
        holding = islice((self.held[row] for _, row in nearest[:_CROWD] if self.held[row]), count)
        crowd = sum(cosine for cosine, _ in nearest[:_CROWD]) / _CROWD
        return crowd, [self._most_like(held, members) for held in holding]

    def among(self, pool: Sequence[int]) -> Near:
        near = _neighbours(self._embed(pool), [self.said.paths[number] for number in pool])
        place = {number: index for index, number in enumerate(pool)}
        return cache(lambda number: {pool[other]: cosine for other, cosine in near(place[number]).items()})

    def _embed(self, statements: Iterable[int]) -> Vector:
        texts = [self.said.all[number].text for number in statements]
        if new := list(set(texts).difference(self.alone)):
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                self.alone.update(zip(new, pool.map(self.embedder.embed, new), strict=True))
        return np.array([self.alone[text] for text in texts], np.float32).reshape(
            -1, self.embedder.dimensions
        )


def _stored(vectors: Vectors, sections: list[Section]) -> tuple[list[int], list[Vector]]:
    """Where each of a page's passages starts, and its vector."""
    starts, rows, offset = [], [], 0
    for section in sections:
        if (own := vectors.of(section)) is not None:
            for (start, _), row in zip(passages(section.body), own, strict=False):
                starts.append(offset + start)
                rows.append(row)
        offset += len(section.body)
    return starts, rows


def _top(table: Vector, count: int) -> tuple[NDArray[np.intp], Vector]:
    """The columns of each row's highest values, in no order, and those values."""
    count = min(count, table.shape[1])
    columns = np.argpartition(table, -count)[:, -count:]
    return columns, np.take_along_axis(table, columns, 1)


def _regions(rows: Vector) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each row's nearest centre, and its few nearest, after some rounds of k-means."""
    centres = rows[:: _COMPARED // _PROBES].copy()
    for _ in range(3):
        homes = (rows @ centres.T).argmax(axis=1)
        for region in np.unique(homes):
            total = rows[homes == region].sum(axis=0)
            centres[region] = total / np.linalg.norm(total)
    table = rows @ centres.T
    return table.argmax(axis=1), _top(table, _PROBES)[0]


def _neighbours(rows: Vector, paths: Sequence[str]) -> Near:
    """Exact up to `_COMPARED` rows. Past that, a row is compared with about that many in its region."""
    pages = np.unique(paths, return_inverse=True)[1]
    nearest, cosines = np.zeros((len(rows), NEIGHBOURS), int), np.zeros((len(rows), NEIGHBOURS), np.float32)
    homes, regions = _regions(rows) if len(rows) else (nearest, nearest)
    for region in np.unique(homes):
        own, others = np.flatnonzero(homes == region), np.flatnonzero((regions == region).any(axis=1))
        theirs = rows[others].T
        for start in range(0, len(own), _BLOCK):
            block = own[start : start + _BLOCK]
            table = rows[block] @ theirs
            table[pages[block, None] == pages[others]] = 0
            columns, values = _top(table, NEIGHBOURS)
            nearest[block, : columns.shape[1]], cosines[block, : columns.shape[1]] = others[columns], values
    return lambda row: {
        other: cosine
        for other, cosine in zip(nearest[row].tolist(), cosines[row].tolist(), strict=True)
        if cosine > 0
    }
