"""What a sweep would do. A dry run is this plan, not applied."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from ..core.run.view import once_each
from ..core.scores.events import revive
from ..core.values.errors import Problem
from ..core.values.page import Page
from ..core.values.paths import TRASH
from .absence import may_purge
from .brake import brake_causes
from .places import Places
from .policy import Verdict, standing
from .recover import lost_copies
from .survey import Fate, Survey

if TYPE_CHECKING:
    from ..core.pages.read import PageFile


class Plan(NamedTuple):
    recover: list["PageFile"]  # copies from git, to be put in the trash and revived from there
    revive: list[Fate]
    update: list[Page]  # kept, with keys to write
    stamp: list[str]  # kept, with only a new hash to get. They can be the whole vault, so none is loaded
    trash: list[Verdict]
    purge: list[Fate]
    postponed: list[Fate]  # due for purging, in a vault that nobody has been using
    kept: Counter[str]
    judged: list[Verdict]  # every page that was loaded; the rest are only counted
    broken_links: int
    brake: list[str]  # why a real sweep stops, if it does
    problems: list[Problem]

    @property
    def is_empty(self) -> bool:
        return not (self.revive or self.update or self.stamp or self.trash or self.purge)


def make_plan(survey: Survey, *, attended: bool = False) -> Plan:
    """`attended` takes it that someone is using the vault."""
    run, view = survey.run, survey.view
    pages = sorted(
        once_each(view.due(survey.terms.swept, run.now) + view.ahead()), key=lambda page: page.path
    )
    judged = survey.verdicts(pages)
    going = sorted((verdict for verdict in judged if verdict.trash), key=lambda verdict: verdict.score.value)
    places = Places(run.root, (verdict.page.path for verdict in going))
    refused = {v.page.path: cause for v in going if (cause := places.refusal(v.page.path))}
    trash = [verdict for verdict in going if verdict.page.path not in refused]

    recover = list(lost_copies(run))
    fates = survey.trash + survey.fates(run.pages([copy.note for copy in recover]))
    returning = sorted((fate for fate in fates if fate.returns), key=lambda fate: fate.page.path)
    due = [] if recover else due_for_purge(survey)  # their links are not in the catalogue yet
    purging = not due or attended or may_purge(view.uses(), run.now, run.settings.sweep.idle_days)
    purge, postponed = (due, []) if purging else ([], due)

    standings: Counter[str] = Counter()
    for group, count in view.census().items():
        standings[standing(*group, survey.terms.swept)] += count
    brake = brake_causes(survey, len(trash), standings["warm"], attended=attended) if trash or purge else []
    update = [verdict.page for verdict in judged if not verdict.trash and is_unsaved(verdict.page)]
    update += (fate.page for fate in survey.trash if not fate.returns and _is_redated(fate.page))
    written = {page.path for page in update} | {verdict.page.path for verdict in going}
    problems = view.problems() + [Problem(path, None, cause) for path, cause in refused.items()]
    message = "changed in the trash, but its path is taken; use `mem restore PAGE --to PATH`"
    return Plan(
        recover=recover,
        revive=returning,
        update=update,
        stamp=[path for path in view.unstamped() if path not in written],
        trash=trash,
        purge=purge,
        postponed=postponed,
        kept=_kept(survey, standings, judged, returning) + Counter(private=len(refused)),
        judged=judged,
        broken_links=_broken_links(survey, trash),
        brake=brake,
        problems=problems + [Problem(fate.page.path, None, message) for fate in fates if fate.stranded],
    )


def is_unsaved(page: Page) -> bool:
    """Whether a sweep or a sync has keys to write to this page. One with no tier is left alone."""
    return page.keys != page.note.keys and page.tier is not None and not page.note.unwritable


def _is_redated(page: Page) -> bool:
    return page.keys.trashed_at != page.note.keys.trashed_at


def due_for_purge(survey: Survey) -> list[Fate]:
    due = (fate for fate in survey.trash if fate.purge_at is not None and fate.purge_at <= survey.run.now)
    return sorted(due, key=lambda fate: fate.page.path)


def _kept(
    survey: Survey, standings: Counter[str], judged: list[Verdict], returning: list[Fate]
) -> Counter[str]:
    """A page that was not judged is kept for its standing."""
    pages, swept = (verdict.page for verdict in judged), survey.terms.swept
    rest = standings - Counter(standing(p.tier, p.pinned, p.note.problem is not None, swept) for p in pages)
    kept = Counter(verdict.reason for verdict in judged if not verdict.trash) + rest
    for fate in returning:
        verdict = survey.scored([revive(fate.page, survey.run.now)])[0]
        held = "renewed" if fate.returns == "changed" else str(fate.returns)
        kept[held if verdict.trash else verdict.reason] += 1
    return kept


def _broken_links(survey: Survey, trash: list[Verdict]) -> int:
    """From the pages that stay, to those that go."""
    going = {verdict.page.path for verdict in trash}
    linkers = Counter(survey.view.linkers([verdict.page.note for verdict in trash]).values())
    staying = (
        (sum(not path.startswith(TRASH) for path in sources - going), n) for sources, n in linkers.items()
    )
    return sum(links * pages for links, pages in staying)
