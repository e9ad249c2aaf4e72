"""Looking through the vault for what `consolidate` reports. The text comes from the full-text index."""

from collections.abc import Sequence

from ...core.run.run import Run
from ...core.run.view import View, query
from ...core.values.page import Page
from ...core.values.paths import nfc
from ...core.values.selection import Selection
from ...search.embed import all_vectors
from ...search.index.fulltext import Section
from ...search.index.models import ModelError
from ...search.index.query import STOP_WORDS
from ...search.index.spelling import restore
from ...search.indexing import full_text
from ...search.resemblance import sketch
from ...sweep.results import describe
from ...sweep.survey import Survey
from .drafts import draft
from .duplicates import near_duplicates
from .lessons import find_lessons
from .results import Cluster, Consolidation, Duplicates
from .statements import Statements
from .wording import has_prose

_FEWEST_PAIRS = 6  # of words. Stubs that say next to nothing are no duplicates


@query
def find_repeats(view: View, min_reads: int) -> Consolidation:
    run, index = view.run, full_text(view)
    pages = [page for page in view.live(Selection(within=run.vault.within)) if not page.note.problem]
    episodic = {page.path: page for page in pages if page.tier == "episodic"}
    sections: dict[str, list[Section]] = {}
    bodies, sketches = {}, {}
    for path in run.counting("Comparing", sorted(page.path for page in pages)):
        own = sorted(index.sections(index.ids(path)))
        body = restore("".join(section.body for section in own)).replace("\r\n", "\n")
        if len(sketched := sketch(body)) >= _FEWEST_PAIRS and has_prose(body):
            sketches[path] = sketched
        if path in episodic:
            sections[path], bodies[path] = own, body
    clusters, notice = _clusters(view, episodic, sections, bodies)
    clusters = with_drafts(view, clusters)
    drafts = {cluster.draft for cluster in clusters}
    alike = near_duplicates({path: own for path, own in sketches.items() if path not in drafts})
    well_read = [page for page in episodic.values() if (page.keys.access_count or 0) >= min_reads]
    promotions = [
        describe(verdict, run.now) for verdict in Survey(run).verdicts(well_read) if not verdict.trash
    ]
    return Consolidation(
        dry_run=False,
        mode="keyword" if notice else "hybrid",
        clusters=tuple(clusters),
        duplicates=tuple(
            Duplicates(pages=tuple(paths), similarity=share)
            for paths, share in sorted(alike, key=lambda group: -group[1])
        ),
        promotions=tuple(sorted(promotions, key=lambda page: (-page.access_count, page.path))),
        written=(),
        notice=notice,
        problems=tuple(view.problems()),
    )


def _clusters(
    view: View,
    pages: dict[str, Page],
    sections: dict[str, list[Section]],
    bodies: dict[str, str],
) -> tuple[list[Cluster], str | None]:
    said, meaning, notice = Statements(bodies, STOP_WORDS), None, None
    try:
        vectors, _ = all_vectors(view)
    except ModelError as error:
        notice = f"Lessons told in other words were not looked for. {error}"
    else:
        from .meaning import ModelMeaning  # numpy is in the extra

        meaning = ModelMeaning(said, vectors, sections)
    clusters = []
    for group in find_lessons(said, meaning):
        lesson, title, tags, body = draft(said, group.members, pages, bodies)
        paths = tuple(sorted(said.paths[member] for member in group.members))
        clusters.append(
            Cluster(
                lesson=lesson,
                pages=paths,
                similarity=min(1.0, group.alike),
                draft=None,
                title=title,
                tags=tuple(tags),
                body=body,
            )
        )
    return clusters, notice


@query
def with_drafts(view: View, clusters: Sequence[Cluster]) -> list[Cluster]:
    """Name each cluster's draft. One that was moved, edited or forgotten still counts."""
    index = full_text(view)
    naming = index.paths(list(index.ranked("properties: (md OR markdown)"))).values() if clusters else ()
    drafts = {path: sources for path in sorted(set(naming)) if (sources := _sources(view.run, path))}

    def drafted(cluster: Cluster) -> str | None:
        # Old sources fade and new ones come, so most of the smaller set will do.
        own = set(map(nfc, cluster.pages))
        shares = {path: len(own & its) / len(own | its) for path, its in drafts.items() if _covers(own, its)}
        return max(shares, key=shares.__getitem__, default=None)

    return [cluster._replace(draft=drafted(cluster)) for cluster in clusters]


def _covers(pages: set[str], sources: set[str]) -> bool:
    return 2 * len(pages & sources) > max(2, min(len(pages), len(sources)))


def _sources(run: Run, path: str) -> set[str]:
    document = run.read(path).document
    listed = document.values.get("sources") if document else None
    return set(map(nfc, listed)) if isinstance(listed, list) else set()
