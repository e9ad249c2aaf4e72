"""Lessons planted among real notes, and how many of them `mem consolidate` finds."""

import random
import shutil
import tomllib
from itertools import combinations
from pathlib import Path

from ai_memory_cli.features.consolidate.wording import thoughts

LESSONS = tomllib.loads(Path(__file__).with_name("lessons.toml").read_text())
STYLES = {
    "alone": "the lesson is the whole page",
    "template": "in a template that every planted page shares",
    "section": "under its own heading, after four unrelated paragraphs",
    "buried": "one of six paragraphs, the rest unrelated",
    "verbatim": "buried, and word for word each time",
}
TEMPLATE = """## Session

Worked through the queue today with {} open items.

## What I learned

{}

Status: done. Nothing else to report for this session."""


def plant(root: Path, notes: Path, filler: Path, style: str, lessons: str) -> list[set[str]]:
    """A copy of `notes`, all episodic, with a page for each telling and each decoy. Returns the clusters."""
    if not root.exists():
        shutil.copytree(notes, root, ignore=shutil.ignore_patterns(".*"))
        (root / ".mem").mkdir()
        (root / ".mem/config.toml").write_text('[[rules]]\nmatch = "*"\ntier = "episodic"\n')
    shutil.rmtree(root / "planted", ignore_errors=True)
    (root / "planted").mkdir()
    rng = random.Random(lessons)
    texts = (text for file in sorted(filler.rglob("*.md")) for _, text in thoughts(file.read_text()))
    unrelated = list(dict.fromkeys(text for text in texts if 80 < len(text) < 200))
    rng.shuffle(unrelated)
    clusters = []
    for tellings in LESSONS[lessons] + [[decoy] for decoy in LESSONS["decoys"]]:
        paths = set()
        for telling in tellings:
            others = [unrelated.pop() for _ in range(5)]
            if style == "alone":
                body = telling
            elif style == "template":
                body = TEMPLATE.format(rng.randint(2, 9), telling)
            elif style == "section":
                body = "\n\n".join(["## Log", *others[:4], "## Lesson", telling])
            else:
                others.insert(rng.randint(0, 5), tellings[0] if style == "verbatim" else telling)
                body = "\n\n".join(others)
            day = f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            paths.add(path := f"planted/{rng.getrandbits(32):08x}.md")
            (root / path).write_text(f"---\ntitle: Notes of {day}\ncreated: {day}\n---\n{body}\n")
        clusters += [paths] * (len(paths) > 1)
    return clusters


def score(found: list[set[str]], planted: list[set[str]]) -> tuple[float, float]:
    """Precision and recall over pairs of pages. Any pair that was not planted together counts as wrong."""
    said, true = (
        {pair for own in sets for pair in combinations(sorted(own), 2)} for sets in (found, planted)
    )
    return len(said & true) / max(1, len(said)), len(said & true) / len(true)


def score_pages(found: list[set[str]], planted: list[set[str]]) -> tuple[float, float]:
    """Over pages. One is right in the best cluster for its lesson, if that lesson is most of the cluster."""
    right = sum(
        max((len(own & true) for own in found if 2 * len(own & true) > len(own)), default=0)
        for true in planted
    )
    return right / max(1, sum(map(len, found))), right / sum(map(len, planted))
