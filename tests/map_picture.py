"""The README's map: `python -m tests.map_picture` photographs a generated vault into docs/map.png."""

import io
import os
import random
import tempfile
from pathlib import Path

from PIL import Image

from .notes import Notes
from .web import chromium, serving

PICTURE = Path(__file__).parent.parent / "docs/map.png"
FOLDERS = {  # pages, their tier, and the age of the oldest in days
    "daily": (190, "episodic", 90),
    "meetings": (85, "episodic", 96),
    "reference": (48, "semantic", 400),
    "projects": (40, "episodic", 130),
    "inbox": (30, "episodic", 150),
    "recipes": (22, None, 400),
    "howto": (12, "procedural", 400),
}
SUBJECTS = ["Boiler", "Garden", "Invoice", "Kitchen", "Bike", "Release", "Budget", "Holiday", "Backup"]
KINDS = ["notes", "plan", "quote", "questions", "ideas", "review"]


def fill(notes):
    rng = random.Random(0)
    notes.configure('[[rules]]\nmatch = "daily/"\ntier = "episodic"\nwhen_cold = "archive"\n')
    for number in range(40):
        notes.write(f"Archive/daily/old-{number}.md", "A day.", age=120)
    for folder, (size, tier, oldest) in FOLDERS.items():
        for number in range(size):
            body = f"# {rng.choice(SUBJECTS)} {rng.choice(KINDS)}\n"
            if rng.random() < 0.22:
                other = rng.choice([folder, "projects", "reference"])
                body += f"\nSee [[{other}-{rng.randrange(FOLDERS[other][0])}]]."
            pinned = "true" if tier == "episodic" and rng.random() < 0.03 else None
            notes.page(f"{folder}/{folder}-{number}.md", body, rng.uniform(0, oldest), tier, pinned=pinned)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        fill(notes := Notes(Path(folder, "notes")))
        with serving(notes.vault) as web, chromium() as browser:
            tab = browser.new_page(viewport={"width": 1100, "height": 720})
            tab.goto(web.url("/"))
            tab.locator("#map[data-day]").wait_for()
            picture = Image.open(io.BytesIO(tab.screenshot()))
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3).save(PICTURE, optimize=True)  # to be small


if __name__ == "__main__":
    main()
