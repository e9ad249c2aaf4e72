"""The text of a procedural page, from what the pages of a cluster have in common. Every word is theirs."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.values.page import Page
from ...core.values.times import iso_day
from .repeats import ADVICE, SENTENCE_END, Statement

_CODE_BLOCK = re.compile(r"(?m)^```[^`\n]*\n(?:(?!```).*\n){1,30}```$")  # of a few lines
_TITLE_CHARS, _MOST_TELLINGS, _MOST_STEPS, _MOST_CODE = 80, 10, 8, 3


class Draft(NamedTuple):
    lesson: str
    title: str
    tags: tuple[str, ...]
    body: str


def draft(
    groups: Sequence[Sequence[Statement]], pages: Mapping[str, Page], bodies: Mapping[str, str]
) -> Draft:
    """The first group is the lesson, and the others are what else its pages repeat."""
    lesson, *steps = map(_most_typical, groups)
    paths = sorted(item.path for item in groups[0])
    parts = [_as_text(lesson)]
    if steps:
        parts.append("\n".join(f"- {_as_text(step)}" for step in steps[:_MOST_STEPS]))
    code = Counter(block for path in paths for block in dict.fromkeys(_CODE_BLOCK.findall(bodies[path])))
    parts += [block for block, count in code.most_common(_MOST_CODE) if count > 1 and 2 * count >= len(paths)]
    parts += [f"## Seen in {len(paths)} pages", _tellings(groups[0], pages)]
    tags = Counter(tag for path in paths for tag in pages[path].note.tags)
    shared = tuple(tag for tag, count in tags.items() if 2 * count > len(paths))
    return Draft(lesson, _title(lesson), shared, "\n\n".join(parts))


def _most_typical(group: Sequence[Statement]) -> str:
    return max(group, key=lambda item: sum(map(item.likeness, group))).text


def _tellings(group: Sequence[Statement], pages: Mapping[str, Page]) -> str:
    """Newest first. The sources will fade, so their words are kept here; paths are code, and no links."""

    def written(item: Statement) -> float:
        page = pages[item.path]
        return page.note.created or page.keys.created_at or page.edited_at

    lines, quoted = [], set()
    for item in sorted(group, key=lambda item: (-written(item), item.path))[:_MOST_TELLINGS]:
        text = "much the same words" if item.stems in quoted else _as_text(item.text)
        quoted.add(item.stems)
        lines.append(f"- {iso_day(written(item))}, {_as_code(item.path)}: {text}")
    return "\n".join(lines)


def _title(lesson: str) -> str:
    """The sentence that advises, up to its first pause if it is long."""
    title = next(filter(ADVICE.search, sentences := SENTENCE_END.split(lesson)), sentences[0])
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
