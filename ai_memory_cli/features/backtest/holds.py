"""What kept each page in the past, as far as its committed versions show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from math import inf
from typing import NamedTuple

from ...core.disk.parallel import in_batches
from ...core.git.versions import Text, read_notes
from ...core.run.run import Run
from ...core.run.view import View
from ...core.values.links import TITLE, names, resolve
from ...core.values.page import Keys, Link, Note, Page
from ...sweep.holds import Case
from ...sweep.survey import Survey
from .periods import Period, Periods, union
from .replay import Life

_IN_THE_TEXT = ("bookmarked", "template", "open-task", "upcoming")


class Past(NamedTuple):
    held: Periods  # by what its own text said
    links: dict[int, Periods]  # when it linked to each other page, by that page's index


class _Version(NamedTuple):
    owner: int  # the index of its page
    page: Page
    period: Period


class _PastView(View):
    def __init__(self, run: Run, versions: Sequence[_Version]) -> None:
        super().__init__(run)
        self._versions = versions

    def task_counts(self) -> Counter[str]:
        """A template's line is known by the pages that have ever had it."""
        had = {(version.owner, task) for version in self._versions for task in version.page.note.tasks}
        return Counter(task for _, task in had)


class _PastSurvey(Survey):
    """The sweep's own sources of evidence, asked about old versions."""

    def __init__(self, run: Run, versions: Sequence[_Version]) -> None:
        super().__init__(run)
        self.view, self.versions = _PastView(run, versions), versions

    def periods(self, reasons: tuple[str, ...]) -> dict[int, Periods]:
        case = Case(self.run, self.view, [version.page for version in self.versions], lambda paths: {})
        by_page = {id(version.page): version for version in self.versions}
        found = defaultdict(list)
        for source in self._sources:
            for page, hold in source.find(case) if source.reason in reasons else ():
                owner, _, (start, end) = by_page[id(page)]
                found[owner].append(Period(start, end if hold.until is None else min(end, hold.until)))
        return {owner: union(periods) for owner, periods in found.items()}


def pasts(run: Run, lives: Sequence[Life], pages: Sequence[Page]) -> list[Past]:
    """Of each life, whose page gives the rules that apply to it."""
    notes = iter(_read(run, [text for life in lives for text in life.texts]))
    versions = []
    for owner, (life, page) in enumerate(zip(lives, pages, strict=True)):
        ends = [*(text.since for text in life.texts[1:]), life.end]
        for text, end in zip(life.texts, ends, strict=True):
            then = Page(next(notes), Keys(page.tier), page.defaults, text.since, "git")
            versions.append(_Version(owner, then, Period(text.since, end)))
    held = _PastSurvey(run, versions).periods(_IN_THE_TEXT)
    links = _Links(versions).periods() if run.settings.sweep.keep_linked else {}
    return [Past(held.get(owner, ()), links.get(owner, {})) for owner in range(len(lives))]


def opened(run: Run, lives: Sequence[Life], pages: Sequence[Page]) -> dict[int, Periods]:
    """When an opening on purpose held each page. How long that lasts depends on the run's model."""
    versions = [
        _Version(owner, page._replace(keys=Keys(page.tier, opened_at=at)), Period(at, inf))
        for owner, (life, page) in enumerate(zip(lives, pages, strict=True))
        for at in life.openings
    ]
    return _PastSurvey(run, versions).periods(("opened",))


def _read(run: Run, texts: list[Text]) -> Iterator[Note]:
    for done, notes in in_batches(lambda some: read_notes(run.root, some), texts):
        run.progress("Reading past links", done, len(texts))
        yield from notes


class _Links:
    """A page answers to every name that it has ever had."""

    def __init__(self, versions: Sequence[_Version]) -> None:
        self.versions = versions
        self._reached = cache(self._resolve)

    @cached_property
    def _owners(self) -> dict[str, set[int]]:
        owners = defaultdict(set)
        named = {(v.owner, *_naming(v.page.note)): v for v in self.versions}
        for version in named.values():
            for name in names(version.page.note):
                owners[name].add(version.owner)
        # A title that pages share names none of them.
        return {name: found for name, found in owners.items() if len(found) == 1 or name[:1] != TITLE}

    def _resolve(self, link: Link) -> set[int]:
        return set().union(*(self._owners[name] for name in resolve(link, self._owners)))

    def periods(self) -> dict[int, dict[int, Periods]]:
        """For each page, when it linked to each other."""
        found: dict[int, dict[int, list[Period]]] = defaultdict(lambda: defaultdict(list))
        for owner, page, period in self.versions:
            if page.note.links and page.defaults.keeps_links:
                for target in set().union(*map(self._reached, page.note.links)) - {owner}:
                    found[owner][target].append(period)
        return {owner: {target: union(each) for target, each in own.items()} for owner, own in found.items()}


def _naming(note: Note) -> tuple[object, ...]:
    """What a page's names are made from. Most of its versions agree on it."""
    return note.path, note.title, note.aliases, note.ids, note.due
