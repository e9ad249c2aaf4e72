"""What a sweep would do, and how that is told to its caller. A dry run is this plan, not applied."""

from collections import Counter
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from ..core.run.returns import CHANGED
from ..core.run.run import Run
from ..core.scores.events import revive
from ..core.values.errors import MemError, Problem, param
from ..core.values.page import Page
from ..core.values.paths import TRASH
from ..core.values.times import DAY, maybe_datetime, to_datetime
from .brake import BRAKE_PAGES, Cause, feeds_sweeps, gaps, is_matching, moved_archive, too_many, wrong_branch
from .gate import Fate, Gate
from .policy import Verdict, standing, standing_of
from .results import Commit, SideEffects, TrashEntry, trash_entry
from .survey import BECAUSE, Survey

if TYPE_CHECKING:
    from ..core.pages.read import PageFile

STUCK = ("private", "unmovable")  # the reasons of cold pages that would go if they could


class Plan(NamedTuple):
    recover: list["PageFile"]  # copies from git, to be put in the trash and revived from there
    revive: list[Fate]
    update: list[Page]  # kept, with keys to write
    stamp: list[str]  # kept, with only a new hash to get. They can be the whole vault, so none is loaded
    archive: list[Verdict]
    trash: list[Verdict]
    purge: list[Fate]
    postponed: list[Fate]  # their window has ended, but the gate objects
    kept: Counter[str]
    judged: list[Verdict]  # every page that was loaded; the rest are only counted
    broken_links: int
    problems: list[Problem]
    causes: list[Cause]  # why a real sweep stops, unless it is told to go ahead
    against_purging: list[Cause]  # gaps that were accepted, and still postpone purges
    unmatched: list[str]  # the labels of rules that fed sweeps, and have nothing left to match

    @property
    def is_empty(self) -> bool:
        return not (self.revive or self.update or self.stamp or self.archive or self.trash or self.purge)

    @property
    def trouble(self) -> str | None:
        """One line, if sweeps cannot do their job. It names no page, since anyone may read it."""
        if self.causes:
            return f"Sweeps are stopped: {self.causes[0].brief}. `mem sweep` says more, and asks what to do."
        if self.against_purging:
            return f"Purges are stopped: {self.against_purging[0].brief}. `mem purge` says more."
        if self.unmatched:
            return f"Sweeps have nothing left to match for {self.unmatched[0]}. See `mem doctor`."
        if (stuck := sum(self.kept[reason] for reason in STUCK)) > BRAKE_PAGES:
            return f"Sweeps cannot move {stuck:,} cold pages. `mem sweep --dry-run` says why."
        return None

    @property
    def notice(self) -> str | None:
        if self.trouble or not (waiting := self.kept["waiting"]):
            return self.trouble
        rate = f"Sweeps trash {BRAKE_PAGES} pages for each day of use"
        return f"{rate}, and {waiting:,} more are waiting. `mem sweep --yes` takes them all."


def make_plan(survey: Survey, *, attended: bool = False) -> Plan:
    """`attended` takes it that someone is there, and wants all that is due."""
    run, view, judged = survey.run, survey.view, survey.tonight()

    # What leaves the vault, weakest first.
    going = sorted((verdict for verdict in judged if verdict.goes), key=lambda verdict: verdict.score.value)
    archive = [verdict for verdict in going if verdict.archive]
    trash = [verdict for verdict in going if verdict.trash]
    allowed, wave = too_many(view, trash, survey.terms.swept)
    trash, waiting = (trash, []) if attended else (trash[:allowed], trash[allowed:])

    # What leaves the trash. While pages are being recovered their links are not known, so none is purged.
    recover = []
    if run.reads.gone:
        from .from_git import lost_copies

        recover = list(lost_copies(run))
    in_trash = survey.trash_until(run.now)
    fates = in_trash + survey.fates(run.pages([copy.note for copy in recover]))
    returning = sorted((fate for fate in fates if fate.returns), key=lambda fate: fate.page.path)
    due = [] if recover else survey.due_by(run.now)

    # The plan is what the sweep would do if it were told to go ahead in spite of these gaps.
    cold = [verdict.page for verdict in trash if verdict.reason == "cold"]
    found = gaps(view, cold=cold, purging=attended and bool(due)) if going or due else []
    gate = Gate(view, asked=attended, despite=found)
    purge = [fate for fate in due if not gate.objection(fate)]
    postponed = [fate for fate in due if gate.objection(fate)]
    moved = moved_archive(run, going)
    causes = [wave, *(found if archive or trash or purge else ()), moved, wrong_branch(run)]

    # What stays, and gets new keys.
    update = [verdict.page for verdict in judged if not verdict.goes and is_unsaved(verdict.page)]
    update += (fate.page for fate in in_trash if not fate.returns and _is_redated(fate.page))
    written = {page.path for page in update} | {verdict.page.path for verdict in going}

    stranded = "changed in the trash, but its path is taken; use `mem restore PAGE --to PATH`"
    feeding = (rule for rule in run.settings.rules if feeds_sweeps(rule, run.settings))
    return Plan(
        recover=recover,
        revive=returning,
        update=update,
        stamp=[path for path in view.unstamped() if path not in written],
        archive=archive,
        trash=trash,
        purge=purge,
        postponed=postponed,
        kept=_kept(survey, judged, returning) + Counter(waiting=len(waiting)),
        judged=judged,
        broken_links=_broken_links(survey, trash),
        problems=[
            *view.problems(),
            *(Problem(v.page.path, None, v.holds[-1].source) for v in judged if v.reason in STUCK),
            *(Problem(fate.page.path, None, stranded) for fate in fates if fate.stranded),
        ],
        causes=list(filter(None, causes)),
        against_purging=gate.gaps if postponed else [],
        unmatched=[rule.label() for rule in feeding if not is_matching(view, rule)],
    )


def is_unsaved(page: Page) -> bool:
    """Whether a sweep or a sync has keys to write to this page. One with no tier is left alone."""
    return page.keys != page.note.keys and page.tier is not None and not page.note.unwritable


def _is_redated(page: Page) -> bool:
    return page.keys.trashed_at != page.note.keys.trashed_at


def _kept(survey: Survey, judged: list[Verdict], returning: list[Fate]) -> Counter[str]:
    """A page that was not judged is kept for its standing."""
    kept, swept = Counter[str](), survey.terms.swept
    for group, count in survey.view.census.items():
        kept[standing(group.tier, group.pinned, group.unreadable, swept, group.archived)] += count
    kept -= Counter(standing_of(verdict.page, swept) for verdict in judged)
    kept.update(verdict.reason for verdict in judged if not verdict.goes)
    for fate in returning:
        verdict = survey.scored([revive(fate.page, survey.run.now)])[0]
        held = {CHANGED: "renewed", "archive": "revived"}.get(str(fate.returns), str(fate.returns))
        kept[held if verdict.goes else verdict.reason] += 1
    return kept


def _broken_links(survey: Survey, trash: list[Verdict]) -> int:
    """From the pages that stay, to those that go."""
    going = {verdict.page.path for verdict in trash}
    linkers = survey.view.linkers([verdict.page.note for verdict in trash])
    shared = Counter(linkers.values())  # many pages of one name have the same linkers
    return sum(n for sources, n in shared.items() for path in sources - going if not path.startswith(TRASH))


class Trashed(NamedTuple):
    path: str
    score: float
    reason: str
    title: str
    age_days: float
    last_accessed_at: datetime | None
    trash_path: str  # a dry run gives the usual place; a real sweep numbers it if that is taken


class Archived(NamedTuple):
    path: str
    score: float
    reason: str
    title: str
    age_days: float
    last_accessed_at: datetime | None
    archive_path: str


class SweepReport(NamedTuple):
    dry_run: bool
    trashed: tuple[Trashed, ...]
    purged: tuple[TrashEntry, ...]
    revived: tuple[TrashEntry, ...]
    kept: dict[str, int]
    problems: tuple[Problem, ...]
    updated: tuple[str, ...]  # kept pages that get their queued reads, or a new hash
    brake: bool  # whether a real sweep asks first
    failed: int  # how many of the problems are steps that could not be done
    at: datetime
    model: str
    threshold: float
    commit: Commit | None = None  # only where one was asked for
    postponed: tuple[TrashEntry, ...] = ()  # their window has ended, but nobody is there, say
    brake_causes: tuple[str, ...] = ()
    broken_links: int = 0  # from the pages that stay, to those that are trashed
    archived: tuple[Archived, ...] = ()
    notice: str | None = None  # one line, if sweeps are stopped or slowed, or have nothing left to match
    failures: tuple[Problem, ...] = ()  # those of the problems that `failed` counts
    side_effects: SideEffects = SideEffects()  # only in a dry run, and at the brake's question


class BrakeError(MemError):
    """The sweep must be told to go ahead. `report` is what it would then do."""

    code = "brake"
    exit_code = 3

    def __init__(self, report: SweepReport, *, is_branch: bool = False, archived: int = 0) -> None:
        self.report = report
        step = f"Add {param('dry_run')} to see what would go, or {param('yes')} to go ahead."
        if is_branch:
            step = "Check out the usual branch, or run `mem sweep` on a terminal and answer its question."
        done = f" Archiving went on, and took {archived:,}." if archived else ""
        causes = "; ".join(report.brake_causes)
        super().__init__(f"Stopped: {causes}. Nothing was trashed or purged.{done}\n{step}")


def to_report(run: Run, plan: Plan, places: dict[str, str] | None = None) -> SweepReport:
    """As of a dry run. `places` are where pages really went."""

    def facts(verdict: Verdict, usual_place: str) -> tuple[str, float, str, str, float, datetime | None, str]:
        page = verdict.page
        return (
            page.path,
            verdict.score.value,
            verdict.reason,
            page.note.title,
            max(0, run.now - page.age_start) / DAY,
            maybe_datetime(page.keys.last_accessed_at),
            places[page.path] if places else usual_place,
        )

    return SweepReport(
        dry_run=True,
        trashed=tuple(Trashed(*facts(verdict, TRASH + verdict.page.path)) for verdict in plan.trash),
        archived=tuple(Archived(*facts(verdict, verdict.page.archive_path)) for verdict in plan.archive),
        purged=tuple(map(trash_entry, plan.purge)),
        revived=tuple(map(trash_entry, plan.revive)),
        kept={reason: plan.kept[reason] for reason in BECAUSE if reason in plan.kept},
        problems=tuple(plan.problems),
        updated=tuple(sorted([page.path for page in plan.update] + plan.stamp)),
        brake=bool(plan.causes),
        failed=0,
        at=to_datetime(run.now),
        model=run.model.name,
        threshold=run.model.threshold,
        postponed=tuple(map(trash_entry, plan.postponed)),
        brake_causes=tuple(cause.message for cause in plan.causes),
        broken_links=plan.broken_links,
        notice=plan.notice,
    )
