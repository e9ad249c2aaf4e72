"""The `consolidate` verb, and the drafts that it makes of what pages repeat. Every word is the pages' own."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from ...core.pages.read import reread
from ...core.run.base import Base
from ...core.run.run import Run, begin, writing
from ...core.run.view import View
from ...core.values.errors import Problem, UsageError, param
from ...core.values.page import Keys, Page, is_session
from ...core.values.paths import nfc
from ...core.values.selection import Selection
from ...core.values.times import iso_day, to_datetime
from ...notes.create import create
from ...notes.info import PageInfo, describe
from ...search.index.stems import stems_for
from ...sweep.survey import Survey
from .repeats import ADVICE, SENTENCE_END, Repeat, lessons, near_duplicates

FOLDER, MIN_READS = "lessons/", 5
_CODE_BLOCK = re.compile(r"(?m)^```[^`\n]*\n(?:(?!```).*\n){1,30}```$")  # of a few lines
_TITLE_CHARS, _MOST_TELLINGS, _MOST_STEPS, _MOST_CODE = 80, 10, 8, 3  # in a draft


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
    folder = f"{path.rstrip('/') or '.'}/"
    with begin(vault) as run:
        found = _look(View(run), min_reads)._replace(dry_run=dry_run or not write)
        if found.dry_run or all(cluster.draft for cluster in found.clusters):
            return found
        # Looking takes long, so it holds no lock. Another run may have written its drafts meanwhile.
        with writing(run) as run:
            sources, clusters, written = _sources(View(run)), [], []
            for cluster in found.clusters:
                if not (draft := _draft_of(run, cluster, sources)):
                    theirs = {"title": cluster.title, "tags": [*cluster.tags], "sources": [*cluster.pages]}
                    given = {key: value for key, value in theirs.items() if value}
                    draft = create(run, folder, given, cluster.body, Keys(tier="procedural")).path
                    written.append(draft)
                clusters.append(cluster._replace(draft=draft))
        return found._replace(clusters=tuple(clusters), written=tuple(written))


def _look(view: View, min_reads: int) -> Consolidation:
    run, sources = view.run, _sources(view)
    pages = {p.path: p for p in view.live(Selection(within=run.vault.within)) if not p.note.problem}
    paths = run.counting("Comparing", sorted(pages))
    bodies = {path: reread(run.root, pages[path].note).body.replace("\r\n", "\n") for path in paths}
    episodic = [pages[path] for path in bodies if pages[path].tier == "episodic"]
    # Agents repeat their own phrases in every session, so lessons from those are left to an agent to write.
    notes = {page.path: bodies[page.path] for page in episodic if not is_session(page.note)}
    found = (_cluster(own, pages, bodies) for own in lessons(notes, stems_for(run.settings.search.languages)))
    clusters = tuple(cluster._replace(draft=_draft_of(run, cluster, sources)) for cluster in found)
    drafts = {cluster.draft for cluster in clusters}
    alike = near_duplicates({path: body for path, body in bodies.items() if path not in drafts})
    duplicates = [Duplicates(tuple(group), min(group.values())) for group in alike]
    well_read = [page for page in episodic if (page.keys.access_count or 0) >= min_reads]
    promotions = [describe(v, run.now) for v in Survey(run).verdicts(well_read) if not v.goes]
    cited = set[str]().union(*sources.values())
    sessions = [p for p in pages.values() if is_session(p.note) and _name(run, p.path) not in cited]
    return Consolidation(
        dry_run=True,
        mode="keyword",
        clusters=clusters,
        duplicates=tuple(sorted(duplicates, key=lambda group: -group.similarity)),
        promotions=tuple(sorted(promotions, key=lambda page: (-page.access_count, page.path))),
        sessions=tuple(
            UncitedSession(page.path, page.note.title, to_datetime(page.edited_at))
            for page in sorted(sessions, key=lambda page: (-page.edited_at, page.path))
        ),
        written=(),
        notice=None,
        problems=tuple(view.problems()),
    )


def _sources(view: View) -> dict[str, set[str]]:
    """For each page that has `sources`, live or trashed, the `_name` of each."""
    visible, found = Selection(within=view.run.vault.within), {}
    for page in view.live(visible) + view.trashed(visible):
        if "sources" in page.note.fields and (document := view.run.read(page.path).document):
            listed = document.values.get("sources")
            if isinstance(listed := [listed] if isinstance(listed, str) else listed, list):
                found[page.path] = {_name(view.run, source) for source in listed}
    return found


def _name(run: Run, path: str) -> str:
    """What stays the same when a page is archived, or is cited as a link or with the line of a hit."""
    name = re.sub(r"^\[\[|(?:\.md)?(?::\d+)?(?:\]\])?$", "", nfc(path))
    archive = run.settings.archive.holding(name)
    return name[len(archive) + 1 :] if archive else name


def _draft_of(run: Run, cluster: Cluster, sources: Mapping[str, set[str]]) -> str | None:
    """The page that cites most of the cluster. One that was moved, edited or forgotten still counts."""
    own = {_name(run, path) for path in cluster.pages}
    shares = {
        path: len(own & its) / len(own | its)
        for path, its in sources.items()
        # Old sources fade and new ones come, so most of the smaller set will do.
        if 2 * len(own & its) > max(2, min(len(own), len(its)))
    }
    return max(sorted(shares), key=shares.__getitem__, default=None)


def _cluster(repeats: Sequence[Repeat], pages: Mapping[str, Page], bodies: Mapping[str, str]) -> Cluster:
    """The first repeat is the lesson, and the others are what else its pages repeat."""
    lesson, *steps = (max(own, key=lambda item: sum(map(item.likeness, own))).text for own in repeats)
    paths = sorted(item.path for item in repeats[0])
    code = Counter(block for path in paths for block in dict.fromkeys(_CODE_BLOCK.findall(bodies[path])))
    tags = Counter(tag for path in paths for tag in pages[path].note.tags)
    parts = (
        _as_text(lesson),
        "\n".join(f"- {_as_text(step)}" for step in steps[:_MOST_STEPS]),
        *(block for block, count in code.most_common(_MOST_CODE) if 2 * count >= len(paths)),
        f"## Seen in {len(paths)} pages",
        _tellings(repeats[0], pages),
    )
    return Cluster(
        lesson=lesson,
        pages=tuple(paths),
        similarity=fmean(one.likeness(other) for one, other in combinations(repeats[0], 2)),
        draft=None,
        title=_title(lesson),
        tags=tuple(tag for tag, count in tags.items() if 2 * count > len(paths)),
        body="\n\n".join(filter(None, parts)),
    )


def _tellings(repeat: Repeat, pages: Mapping[str, Page]) -> str:
    """Newest first. The sources will fade, so their words are kept here. A path in backticks is no link."""
    lines = []
    for path, text, _ in repeat:
        page, shown = pages[path], " ".join(path.replace("`", "'").splitlines())
        day = iso_day(page.note.created or page.keys.created_at or page.edited_at)
        lines.append(f"- {day}, `{shown}`: {_as_text(text)}")
    return "\n".join(sorted(lines, reverse=True)[:_MOST_TELLINGS])


def _title(lesson: str) -> str:
    """The sentence that advises, up to its first pause if it is long."""
    title = next(filter(ADVICE.search, sentences := SENTENCE_END.split(lesson)), sentences[0])
    title = re.sub(r"[\[\]]", "", title.rstrip(".!。"))  # in front matter, `[[` is always a link
    if len(title) > _TITLE_CHARS:
        pause = re.search(r"[,;:] | (?:because|since|so|or|otherwise) ", title[30 : _TITLE_CHARS + 10])
        title = title[: 30 + pause.start()] if pause else title[:_TITLE_CHARS].rsplit(" ", 1)[0] + "…"
    return title[:1].upper() + title[1:] or lesson[:_TITLE_CHARS]


def _as_text(text: str) -> str:
    """Plain text that markdown will not take for a link, a tag of HTML or the start of a block."""
    escaped = re.sub(r"(`[^`]*`)|[\[<*\\]", lambda found: found[1] or f"\\{found[0]}", text)
    return re.sub(r"^(\d*)([#>+~.)-])", r"\1\\\2", escaped)
