"""The text of a procedural page, from what the pages of a cluster have in common. Every word is theirs."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.values.page import Page
from ...core.values.times import iso_day
from ...search.resemblance import words
from .statements import Statements
from .wording import code_blocks, sentences, teaching

_SAME, _RECURS = 0.8, 0.4  # likeness by words
_ADVICE_COUNTS = 1.3
_TITLE_CHARS, _MOST_TELLINGS, _MOST_STEPS, _MOST_CODE = 80, 10, 8, 3


class Draft(NamedTuple):
    lesson: str
    title: str
    tags: list[str]
    body: str


def draft(
    said: Statements, members: Sequence[int], pages: Mapping[str, Page], bodies: Mapping[str, str]
) -> Draft:
    """The clearest telling, what else recurs around it, and how each page put it."""

    def clearness(one: int) -> float:
        """Typical of the rest, and better if it says what to do."""
        typical = sum(said.likeness(one, other) for other in members)
        return typical * (_ADVICE_COUNTS if said.all[one].teaching > 1 else 1)

    lead = max(members, key=clearness)
    paths = [said.paths[member] for member in members]
    lesson = said.all[lead].text
    parts = [_as_text(lesson)]
    if steps := _recurring(said, lead, members, paths):
        parts.append("\n".join(f"- {_as_text(step)}" for step in steps))
    code = Counter(block for path in paths for block in dict.fromkeys(code_blocks(bodies[path])))
    parts += [block for block, count in code.most_common(_MOST_CODE) if count > 1 and 2 * count >= len(paths)]
    parts += [f"## Seen in {len(paths)} pages", _tellings(said, members, pages)]
    tags = Counter(tag for path in paths for tag in pages[path].note.tags)
    shared = [tag for tag, count in tags.items() if 2 * count > len(paths)]
    return Draft(lesson, _title(lesson), shared, "\n\n".join(parts))


def _recurring(said: Statements, lead: int, members: Sequence[int], paths: Sequence[str]) -> list[str]:
    """What else on the lead's page most of the cluster says too, and few other pages do, in its order."""

    def recurs(one: int) -> bool:
        others = {
            said.paths[n] for n, alike in said.near(one).items() if alike >= _RECURS and n not in members
        }
        inside = 1 + len(others.intersection(paths))
        return 2 * inside > len(paths) and inside > len(others.difference(paths))

    own = said.of_page[said.paths[lead]]
    return [said.all[one].text for one in own if one != lead and recurs(one)][:_MOST_STEPS]


def _tellings(said: Statements, members: Sequence[int], pages: Mapping[str, Page]) -> str:
    """Newest first. The sources will fade, so their words are kept here; paths are code, and no links."""

    def written(member: int) -> float:
        page = pages[said.paths[member]]
        return page.note.created or page.keys.created_at or page.edited_at

    lines: list[str] = []
    quoted: list[int] = []
    for member in sorted(members, key=lambda member: (-written(member), member))[:_MOST_TELLINGS]:
        again = any(said.likeness(member, other) >= _SAME for other in quoted)
        text = "much the same words" if again else _as_text(said.all[member].text)
        quoted += [] if again else [member]
        lines.append(f"- {iso_day(written(member))}, {_as_code(said.paths[member])}: {text}")
    return "\n".join(lines)


def _title(lesson: str) -> str:
    """The sentence that advises, up to its first pause if it is long."""
    title = max(sentences(lesson), key=lambda sentence: teaching(words(sentence)) > 1)
    title = title.rstrip(".!。")
    title = re.sub(r"[\[\]]", "", title)  # in front matter, `[[` is always a link
    if len(title) > _TITLE_CHARS:
        pause = re.search(r"[,;:] | (?:because|since|so|or|otherwise) ", title[30 : _TITLE_CHARS + 10])
        title = title[: 30 + pause.start()] if pause else title[:_TITLE_CHARS].rsplit(" ", 1)[0] + "…"
    return title[:1].upper() + title[1:] or lesson[:_TITLE_CHARS]


def _as_text(text: str) -> str:
    """Plain text that markdown will not take for a link, a tag of HTML or the start of a block."""
    escaped = re.sub(r"(`[^`]*`)|[\[<*\\]", lambda found: found[1] or f"\\{found[0]}", text)
    return re.sub(r"^(\d*)([#>+~.)-])", r"\1\\\2", escaped)


def _as_code(path: str) -> str:
    return "`" + " ".join(path.replace("`", "'").splitlines()) + "`"
