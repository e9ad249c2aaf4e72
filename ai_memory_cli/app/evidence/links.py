"""A page that a kept page links to. It keeps no other in turn, or a chain of daily notes would all stay."""

from functools import cache
from math import inf

from ...retention.policy import Hold
from .source import Case, Holds, Source


def _find(case: Case) -> Holds:
    linkers = case.view.linkers([page.note for page in case.pages], but=case.gone)
    staying = case.staying(set().union(*set(linkers.values())))

    @cache
    def longest_first(sources: frozenset[str]) -> list[str]:
        keeping = (path for path in sources if path in staying and staying[path][0].defaults.keeps_links)
        return sorted(keeping, key=lambda path: (-staying[path][1], path))

    for page in case.pages:
        for path in longest_first(sources) if (sources := linkers[page.note.path]) else ():
            source, until = staying[path]
            if path != page.path and source.note.home != page.keys.superseded_by:
                yield page, Hold("linked", source.note.home, None if until == inf else until)
                break


SOURCE = Source("linked", "a kept page links to it", _find, needs_view=True, last_resort=True)
