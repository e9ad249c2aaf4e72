"""Generated vaults for the benchmarks. The same arguments give the same bytes."""

import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ai_memory_cli.core.pages.document import Document
from ai_memory_cli.core.scores.events import seal

NOW = datetime(2027, 1, 1, tzinfo=UTC)
SHAPES = ("usual", "flat", "deep", "long", "linked", "trash", "bare", "unhashed")
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def page_path(shape, number):
    if shape == "flat":
        return f"page-{number}.md"
    if shape == "deep":
        return "/".join(f"level-{digit}" for digit in f"{number // 3:08o}") + f"/page-{number}.md"
    return f"folder-{number // 500}/page-{number}.md"


def generate(root: Path, pages: int, shape: str = "usual", cold: float = 0.02) -> Path:
    """Pages of 300 words and three links, half of them read, and `cold` of them cold at NOW.

    flat: one folder. deep: eight levels, three pages a folder. long: 3,000 words. linked: 50 links.
    trash: half of the pages are in the trash. bare: no front matter.
    unhashed: `updated_at` and no hash, as before a first sweep.
    """
    rng = random.Random(pages)
    words = ["".join(rng.choices(_SYLLABLES, k=rng.randint(1, 4))) for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    text = rng.choices(words, weights, k=1_000_000)
    (root / ".mem").mkdir(parents=True)
    (root / ".mem/config.toml").write_text("")
    for number in range(pages):
        starts = (rng.randrange(len(text) - 75) for _ in range(40 if shape == "long" else 4))
        paragraphs = [" ".join(text[start : start + 75]) + "." for start in starts]
        # One link in ten may reach a cold page; otherwise links would save nearly all of them.
        trashed = shape == "trash" and number % 2 == 1
        step = 2 if shape == "trash" and not trashed else 1  # a live page's link would bring a page back
        targets = (rng.randrange(0, pages, step) for _ in range(50 if shape == "linked" else 3))
        links = [f"[[page-{t}]]" for t in targets if not _is_cold(t, cold) or rng.random() < 0.1]
        title = " ".join(rng.choices(words, k=3))
        content = f"# {title}\n\n" + "\n\n".join(paragraphs) + f"\n\nSee {', '.join(links)}.\n"
        if shape != "bare":
            content = _with_header(rng, title, content, _is_cold(number, cold), trashed)
        if shape == "unhashed":
            content = re.sub(r"content_hash: .*\n", "", content)
        file = root / (".trash" if trashed else "") / page_path(shape, number)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
    return root


def _is_cold(number, share):
    return number * 7919 % 1000 < share * 1000


def _with_header(rng, title, body, cold, trashed):
    def ago(days):
        return f"{NOW - timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"

    age = rng.uniform(260, 400) if trashed else rng.uniform(120, 400) if cold else rng.uniform(0, 70)
    reads = 0 if cold or trashed or rng.random() < 0.5 else rng.randint(1, 20)
    header = (
        f"---\ntitle: {title}\ntags: [topic-{rng.randrange(50)}, notes]\ntier: episodic\nsalience: 1.0\n"
        f"pinned: false\ncreated_at: {ago(age + 30)}\nupdated_at: {ago(age)}\naccess_count: {reads}\n"
    )
    if reads:
        header += f"last_accessed_at: {ago(rng.uniform(0, age))}\n"
    document = Document(f"{header}---\n{body}")
    header += f'content_hash: "{document.digest}"\n'
    if trashed:
        header += f"trashed_at: {ago(rng.uniform(0, 170))}\ntrashed_reason: cold\n"
        header += f'trashed_state: "{seal(document.keys, document.digest)}"\n'
    return f"{header}---\n{body}"
