"""Looking a vault over. Nothing is changed. Each feature adds a check of its own."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from math import inf
from typing import NamedTuple

from ..core.cache.catalogue import BOARD, LIVE, TRASHED
from ..core.git.history import ever_trashed
from ..core.git.privacy import exposed
from ..core.git.repository import GitError, Repository
from ..core.pages.foreign import find_foreign
from ..core.pages.read import read_pages
from ..core.run.base import Base
from ..core.run.clocks import CLOCK_SLACK
from ..core.run.links import linking
from ..core.run.lost_settings import lost_settings
from ..core.run.run import begin
from ..core.run.view import View, query
from ..core.values.errors import Problem
from ..core.values.links import answering, keys_of, loose, unanswered
from ..core.values.page import PAST_KEYS, Link, Note
from ..core.values.paths import CONFIG, TRASH, fold, is_markdown, nfc, unnumbered
from ..core.values.settings import Rule
from ..core.values.times import iso_day
from ..notes.links import follow, is_broken, linking_to, used_only_by
from ..sweep.archive import archived_by_mem, files_under
from ..sweep.brake import feeds_sweeps, is_matching, protects
from ..sweep.holds import Case, is_conflict_copy, own_holds
from ..sweep.places import more_open_folders
from ..sweep.plan import STUCK, make_plan
from ..sweep.results import size_in_words
from ..sweep.survey import Survey

_OWN_KEY = r"(?im)^\s*(?:tier|pinned)\s*:"


class Finding(NamedTuple):
    kind: str
    path: str | None
    line: int | None
    message: str
    remedy: str
    needs_action: bool = False  # the others are notes: nothing is stuck, and nothing is at risk


class Checkup(NamedTuple):
    pages: int
    findings: tuple[Finding, ...]


def doctor(vault: Base) -> Checkup:
    """What is wrong or odd in the pages, the rules, git and the schedule, each with its remedy."""
    with begin(vault) as run:
        survey = Survey(run)
        checks = (_pages, _stuck, _headers, _links, _attachments, _settings, _privacy)
        found = dict.fromkeys(each for check in (*checks, *vault.offered("CHECK")) for each in check(survey))
        count = survey.view.census.total()
    order = sorted(found, key=lambda finding: (not finding.needs_action, finding.kind, finding.path or ""))
    return Checkup(pages=count, findings=tuple(order))


def _pages(survey: Survey) -> Iterator[Finding]:
    """Conflict copies, and keys that cannot be right."""
    latest = survey.run.now + CLOCK_SLACK
    for path in filter(is_conflict_copy, survey.view.scan.paths):
        if not path.startswith(TRASH):
            message = "a sync tool's conflict copy"
            remedy = "Move any text that you need into the page that it is a copy of, then delete it."
            yield Finding("sync-conflict", path, None, message, remedy, needs_action=True)
    for page in survey.view.pages(f"+kind = {LIVE} AND (latest > ? OR expires IS NOT NULL)", latest):
        keys = page.keys
        if keys.expires_at is not None and page.pinned:
            message = f"pinned by {page.pinned_by}, so its expiry of {iso_day(keys.expires_at)} has no effect"
            remedy = "`mem set PAGE --ttl none` to drop the expiry, or unpin the page to let it go."
            yield Finding("pin-with-expiry", page.path, None, message, remedy)
        future = {f"`{key}`": time for key in PAST_KEYS if (time := getattr(keys, key)) and time > latest}
        if page.edited_at > latest and page.tier and keys.updated_at is None:
            future[page.age_source] = page.edited_at
        for name, time in future.items():
            remedy = "Correct the time, or this machine's clock. A future time counts as today."
            yield Finding("future-time", page.path, None, f"{name} is {iso_day(time)}", remedy)


def _stuck(survey: Survey) -> Iterator[Finding]:
    """Pages that cannot be read, or that changed in the trash."""
    for problem in survey.view.problems():
        if problem != survey.run.ages.trouble:  # that has a finding of its own
            remedy = "Mend it. Until then mem leaves it alone."
            yield Finding("unreadable", *problem, remedy, needs_action=_matters(survey, problem))
    for problem in survey.view.problems(trashed=True):
        yield Finding("unreadable-in-trash", *problem, "mem never purges these. Mend or delete them by hand.")
    for fate in survey.trash_until(-inf):
        if fate.returns == "changed":
            message = "it was edited, read or pinned after it was trashed"
            remedy = "The next `mem sweep` brings it back."
            yield Finding("changed-in-trash", fate.page.path, None, message, remedy)
        elif fate.stranded:
            message = "it changed in the trash, and another page has its path"
            remedy = "`mem restore PAGE --to PATH`"
            yield Finding("stranded", fate.page.path, None, message, remedy, needs_action=True)


def _matters(survey: Survey, problem: Problem) -> bool:
    """Not for a template, nor for a page with a bad header that mem would leave alone in any case."""
    pages = survey.view.at([problem.path])
    if not pages or problem.line is None:
        return True
    if any(hold.reason == "template" for _, hold in own_holds(Case(survey.run, survey.view, pages))):
        return False
    return bool(pages[0].tier or re.search(_OWN_KEY, survey.run.read(problem.path).text))


def _headers(survey: Survey) -> Iterator[Finding]:
    """Pages on which mem's keys stand above another program's header, where mem 0.1.0 put them."""
    adopted = survey.view.column("SELECT path FROM pages WHERE adopted")
    for file in read_pages(survey.run.root, adopted):
        document = file.document
        if document and not document.their_block().strip() and (hidden := find_foreign(document.body)):
            message = f"mem's keys stand above {hidden.kind}, which other programs then do not see"
            remedy = "Delete the first `---` block, after `mem restore PAGE` if the page is in the trash."
            yield Finding("stacked-header", file.note.path, 1, message, remedy, needs_action=True)


def _links(survey: Survey) -> Iterator[Finding]:
    """Links that lead nowhere, into the trash, or to the path that an archived page had."""
    view, notes = survey.view, _doubtful_linkers(survey.view)
    reached = follow(view, (link for note in notes for link in note.links))
    moved = _into_archive(view, reached)
    for note in notes:
        for link in note.links:
            reach = reached[link]
            if link in moved:
                message = f"links by its old path to {moved[link]}, which a plain viewer will not find"
                remedy = "Give the link the page's path in the archive, or `mem restore PAGE`."
                yield Finding("link-into-archive", note.path, None, message, remedy)
            elif reach.trashed and not reach.live:
                remedy = "`mem restore PAGE`, or remove the link."
                yield Finding("link-into-trash", note.path, None, f"links to {reach.trashed[0]}", remedy)
            elif is_broken(link, reach):
                message = f"links to `{link.target}`, which is no page"
                yield Finding("broken-link", note.path, None, message, "Correct the link, or write the page.")


def _into_archive(view: View, links: Iterable[Link]) -> dict[Link, str]:
    """For each link by path whose page is no longer at that path, the page's place in an archive."""
    archive = view.run.settings.archive
    folders = ["", *(f"/{fold(folder)}" for folder in (archive.folder, *archive.former))]
    paths = {link: path for link in links if link.form != "wiki" and (path := _whole_path(link))}
    pages = view.named({folder + path for folder in folders for path in paths.values()})
    missing = {link: path for link, path in paths.items() if path not in pages}
    return {link: pages[f + path][0] for link, path in missing.items() for f in folders if f + path in pages}


def _whole_path(link: Link) -> str | None:
    return next((fold(name) for name in link.spellings or (link.target,) if name.startswith("/")), None)


@query
def _doubtful_linkers(view: View) -> list[Note]:
    """The live pages and boards with a link that may lead nowhere, or into the trash. No other has one."""
    catalogue = view.catalogue
    keys = set(catalogue.lines("links", LIVE, BOARD))
    unsure = unanswered(keys, catalogue.lines("names", LIVE))
    unsure |= keys_of(answering(keys).intersection(catalogue.lines("names", TRASHED)))
    return [note for note in linking(catalogue, unsure - {""}) if not note.in_trash]


def _attachments(survey: Survey) -> Iterator[Finding]:
    names = files_under(survey.run.root) if survey.view.trash_places() else ()
    endings = {loose(name.rpartition("/")[2].rpartition(".")[2]) for name in names if not is_markdown(name)}
    trashed = [note for note in linking_to(survey.view, endings) if note.in_trash]
    for file, user in used_only_by(survey.view, trashed).items():
        message = f"{size_in_words(file.bytes)}, used only by trashed pages, such as {user}"
        remedy = "mem never moves or deletes an attachment. Delete it by hand once you are sure of the page."
        yield Finding("attachment-of-trashed", file.path, None, message, remedy)


def _settings(survey: Survey) -> Iterator[Finding]:
    """Settings that are lost, rules that cover nothing, and whatever else stops sweeps."""
    if lost := lost_settings(survey.run.root):
        message, remedy = str(lost).split("\n")
        yield Finding("lost-settings", None, None, message, remedy, needs_action=True)
    for rule in survey.run.settings.rules:
        if not is_matching(survey.view, rule):
            message = f"the rule for {rule.label()} {'pins' if rule.pins() else 'matches'} no page"
            remedy = "If its folder was renamed, correct its `match`, a .gitignore pattern. Else remove it."
            urgent = protects(rule, survey.run.settings) or _seems_renamed(survey, rule)
            yield Finding("idle-rule", CONFIG, None, message, remedy, needs_action=urgent)
    plan = make_plan(survey)
    for cause in plan.causes or plan.against_purging:
        message = f"{'sweeps' if plan.causes else 'purges'} are stopped: {cause.message}"
        command = "`mem sweep` on a terminal" if cause.kind == "branch" else "`mem sweep --yes`"
        remedy = f"Unless you can mend the cause, see `mem sweep --dry-run`, then give {command}."
        yield Finding("sweeps-stopped", None, None, message, remedy, needs_action=True)
    for verdict in plan.judged:
        if verdict.reason in STUCK:
            remedy = "It is cold, and stays until you mend the cause."
            yield Finding("unmovable", verdict.page.path, None, verdict.holds[-1].source, remedy)


def _seems_renamed(survey: Survey, rule: Rule) -> bool:
    """Whether this rule is to feed sweeps, which once took pages by it, or now have nothing at all to do."""
    can_decay = any(group.tier in survey.terms.swept for group in survey.view.census)
    return feeds_sweeps(rule, survey.run.settings) and (
        not can_decay or survey.view.has_match(rule, rule.matches)
    )


def _privacy(survey: Survey) -> Iterator[Finding]:
    """Trashed and archived pages that more people can read than could before."""
    root, homes = survey.run.root, {place: place.removeprefix(TRASH) for place in survey.view.trash_places()}
    homes |= {page.path: page.note.home for page in survey.view.at([p for p in homes if "~" in p])}
    too_open = cache(lambda folder: more_open_folders(root, f"{folder}/"))
    for place, home in homes.items():
        if "/" in home and (folders := too_open(home.rpartition("/")[0])):
            message = f"{TRASH}{folders[0]} is open to more users than {folders[0]}"
            remedy = "Give both the same mode and owner."
            yield Finding("exposed", place, None, message, remedy, needs_action=True)
    with suppress(GitError):  # the git check reports that
        if repository := survey.run.ages.repository:
            archived = archived_by_mem(root, survey.run.settings.archive.folder)
            yield from _exposed_to_git(repository, homes | {f"{top}/{home}": home for top, home in archived})


def _exposed_to_git(repository: Repository, homes: dict[str, str]) -> Iterator[Finding]:
    for place, guard in exposed(repository.root, homes).items():
        remedy = "`mem restore` it, or purge a trashed one. If it was committed, git still has its text."
        yield Finding("exposed", place, None, f"{guard}, but not this copy", remedy, needs_action=True)
    left = ever_trashed(repository.root, ["HEAD"]) - set(map(nfc, homes)) if repository.head else ()
    homes = {place: unnumbered(place).removeprefix(TRASH) for place in left}
    for place, guard in exposed(repository.root, homes).items():
        message = f"{guard}, but a copy in the trash was once committed"
        remedy = "Remove the path from the history, with git-filter-repo say, wherever it was pushed."
        yield Finding("exposed-in-history", place, None, message, remedy)
