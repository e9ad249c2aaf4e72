"""The `consolidate` verb and its results. The pages' text comes from the full-text index."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from ...core.run.base import Base
from ...core.run.run import Run, begin, writing
from ...core.run.view import View, query
from ...core.values.errors import Problem, UsageError, param
from ...core.values.page import Keys, Page, is_session
from ...core.values.paths import nfc
from ...core.values.selection import Selection
from ...core.values.times import to_datetime
from ...notes.create import create
from ...search.index.stems import stems_for
from ...search.indexing import full_text
from ...sweep.results import PageInfo, describe
from ...sweep.survey import Survey
from .drafts import draft
from .repeats import Statement, near_duplicates, repeated_statements

FOLDER, MIN_READS = "lessons/", 5
Sources = Mapping[str, set[str]]  # for each page that has `sources`, their names: see `_name`


class Cluster(NamedTuple):
    lesson: str  # its most typical telling
    pages: tuple[str, ...]
    similarity: float
    draft: str | None  # the page that has these as its `sources`, if there is one
    title: str  # with `tags` and `body`, what `write` makes of it
    tags: tuple[str, ...]
    body: str


class Duplicates(NamedTuple):
    pages: tuple[str, ...]
    similarity: float


class UncitedSession(NamedTuple):
    """A recorded session that no page names in its `sources`."""

    path: str
    title: str
    updated_at: datetime


class Consolidation(NamedTuple):
    dry_run: bool
    mode: str  # always "keyword": pages are compared by their words
    clusters: tuple[Cluster, ...]
    duplicates: tuple[Duplicates, ...]
    promotions: tuple[PageInfo, ...]  # episodic pages that are read often
    sessions: tuple[UncitedSession, ...]  # newest first
    written: tuple[str, ...]
    notice: str | None  # always None
    problems: tuple[Problem, ...]


def consolidate(
    vault: Base, *, write: bool = False, path: str = FOLDER, min_reads: int = MIN_READS, dry_run: bool = False
) -> Consolidation:
    """Find repeated lessons, near duplicates, much-read episodic pages, and sessions to draw lessons from.

    Looking is not reading. `write` drafts a procedural page in the folder `path` for each new cluster.
    """
    if min_reads < 1:
        raise UsageError(f"{param('min_reads')}: `{min_reads}` is not a whole number from 1 up.")
    with begin(vault) as run:
        found = _look(View(run), min_reads)
        if dry_run or not write or all(cluster.draft for cluster in found.clusters):
            return found._replace(dry_run=dry_run or not write)
        # Looking takes long, so it holds no lock. Another run may have written its drafts meanwhile.
        with writing(run) as run:
            clusters, written = _with_drafts(run, found.clusters, _sources(View(run))), []
            for index, cluster in enumerate(clusters):
                if not cluster.draft:
                    theirs = {"title": cluster.title, "tags": [*cluster.tags], "sources": [*cluster.pages]}
                    given = {key: value for key, value in theirs.items() if value}
                    page = create(
                        run, f"{path.rstrip('/') or '.'}/", given, cluster.body, Keys(tier="procedural")
                    )
                    clusters[index] = cluster._replace(draft=page.path)
                    written.append(page.path)
        return found._replace(clusters=tuple(clusters), written=tuple(written))


@query
def _look(view: View, min_reads: int) -> Consolidation:
    run, index, sources = view.run, full_text(view), _sources(view)
    pages = {p.path: p for p in view.live(Selection(within=run.vault.within)) if not p.note.problem}
    bodies = {path: index.body(path) for path in run.counting("Comparing", sorted(pages))}
    episodic = [page for page in pages.values() if page.tier == "episodic"]
    # Agents repeat their own phrases in every session, so lessons from those are left to an agent to write.
    notes = {page.path: bodies[page.path] for page in episodic if not is_session(page.note)}
    repeats = repeated_statements(notes, stems_for(run.settings.search.languages))
    clusters = _with_drafts(run, list(_clusters(repeats, pages, bodies)), sources)
    drafts = {cluster.draft for cluster in clusters}
    alike = near_duplicates({path: body for path, body in bodies.items() if path not in drafts})
    well_read = [page for page in episodic if (page.keys.access_count or 0) >= min_reads]
    promotions = [describe(v, run.now) for v in Survey(run).verdicts(well_read) if not v.goes]
    cited = set[str]().union(*sources.values())
    sessions = [p for p in pages.values() if is_session(p.note) and _name(run, p.path) not in cited]
    return Consolidation(
        dry_run=False,
        mode="keyword",
        clusters=tuple(clusters),
        duplicates=tuple(
            Duplicates(tuple(paths), share) for paths, share in sorted(alike, key=lambda group: -group[1])
        ),
        promotions=tuple(sorted(promotions, key=lambda page: (-page.access_count, page.path))),
        sessions=tuple(
            UncitedSession(page.path, page.note.title, to_datetime(page.edited_at))
            for page in sorted(sessions, key=lambda page: (-page.edited_at, page.path))
        ),
        written=(),
        notice=None,
        problems=tuple(view.problems()),
    )


def _clusters(
    repeats: Sequence[Sequence[Statement]], pages: Mapping[str, Page], bodies: Mapping[str, str]
) -> Iterator[Cluster]:
    """Pages that share a lesson often share several statements of it, which make one cluster."""
    lessons: list[list[Sequence[Statement]]] = []
    lesson_of: dict[str, int] = {}  # by page
    for group in repeats:
        known = Counter(lesson_of[item.path] for item in group if item.path in lesson_of)
        number, shared = known.most_common(1)[0] if known else (0, 0)
        if 2 * shared > len(group):
            lessons[number].append(group)
        else:
            lesson_of |= {item.path: len(lessons) for item in group}
            lessons.append([group])
    for groups in lessons:
        yield Cluster(
            pages=tuple(sorted(item.path for item in groups[0])),
            similarity=fmean(one.likeness(other) for one, other in combinations(groups[0], 2)),
            draft=None,
            **draft(groups, pages, bodies)._asdict(),
        )


def _with_drafts(run: Run, clusters: Sequence[Cluster], sources: Sources) -> list[Cluster]:
    """Name each cluster's draft. One that was moved, edited or forgotten still counts."""

    def drafted(cluster: Cluster) -> str | None:
        own = {_name(run, path) for path in cluster.pages}
        shares = {
            path: len(own & its) / len(own | its)
            for path, its in sources.items()
            # Old sources fade and new ones come, so most of the smaller set will do.
            if 2 * len(own & its) > max(2, min(len(own), len(its)))
        }
        return max(shares, key=shares.__getitem__, default=None)

    return [cluster._replace(draft=drafted(cluster)) for cluster in clusters]


@query
def _sources(view: View) -> Sources:
    """The index says which pages may have `sources`, so that only those are opened."""
    index, found = full_text(view), {}
    naming = index.ranked("properties: (md OR markdown OR sessions)")
    for path in sorted(set(index.paths(list(naming)).values())):
        document = view.run.read(path).document
        listed = document.values.get("sources") if document else None
        if isinstance(listed := [listed] if isinstance(listed, str) else listed, list):
            found[path] = {_name(view.run, source) for source in listed}
    return found


def _name(run: Run, path: str) -> str:
    """What stays the same when a page is archived, or is cited as a link or with the line of a hit."""
    name = re.sub(r"^\[\[|(?:\.md)?(?::\d+)?(?:\]\])?$", "", nfc(path))
    archive = run.settings.archive.holding(name)
    return name[len(archive) + 1 :] if archive else name
