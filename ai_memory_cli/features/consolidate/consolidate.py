"""The `consolidate` verb."""

from ...core.run.base import Base
from ...core.run.run import begin
from ...core.run.view import View
from ...core.run.write import writing
from ...core.values.errors import UsageError, param
from ...core.values.page import Keys
from ...notes.create import create
from .repeats import find_repeats, with_drafts
from .results import Consolidation

FOLDER, MIN_READS = "lessons/", 5


def consolidate(
    vault: Base, *, write: bool = False, path: str = FOLDER, min_reads: int = MIN_READS, dry_run: bool = False
) -> Consolidation:
    """Find repeated lessons, near duplicates and much-read episodic pages. Looking is not reading.

    `write` drafts a procedural page in the folder `path` for each cluster that has none.
    """
    if min_reads < 1:
        raise UsageError(f"{param('min_reads')}: `{min_reads}` is not a whole number from 1 up.")
    with begin(vault) as run:
        found = find_repeats(View(run), min_reads)
        if dry_run or not write or all(cluster.draft for cluster in found.clusters):
            return found._replace(dry_run=dry_run or not write)
        # The search is long, so it holds no lock. Another run may have written its drafts meanwhile.
        with writing(run) as run:
            clusters, written = with_drafts(View(run), found.clusters), []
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
