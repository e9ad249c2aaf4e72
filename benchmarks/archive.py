"""Does archiving break a link, lose a page, or leave a trace after `eject`?

    python benchmarks/archive.py [--days 730] [--every 1] [VAULT...]

It lives through years of nightly sweeps in three generated journals, and archives all that it can of each
real vault. The three readers here follow Obsidian's, Logseq's and a plain viewer's rules, and share no
code with mem. A link must lead to the same file as it would if nothing had moved.
"""

import argparse
import os
import posixpath
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote

from links import logseq, without_code

from ai_memory_cli import Vault

START = datetime(2024, 1, 1, 20, tzinfo=UTC)
STYLES = ("wiki", "relative", "logseq")
OLD = 100  # days. An unread page is cold after 81
_ADDRESS = re.compile(
    r"""\]\(<([^<>\n]+)>|\]\(([^()\s]+)|(?m:^\[[^^\]]+\]: +(\S+))|\b(?:src|href)="([^"]+)\""""
)


def files_of(root):
    paths = (file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file())
    return {path: (root / path).read_bytes() for path in paths if not path.startswith(".")}


def live(path):
    return path.removeprefix("Archive/")


def working_links(files):
    """Each link that works, as its reader, its page, its number there, and the file that it leads to."""
    pages = {path: data.decode(errors="replace") for path, data in files.items() if path.endswith(".md")}
    named, in_logseq = defaultdict(list), "logseq/config.edn" in files
    for path in files:
        named[posixpath.basename(path).lower()].append(path)
    found = {("logseq", live(a), 0, live(b)) for a, b in (logseq(pages) if in_logseq else ())}
    for source, text in pages.items():
        text, folder = without_code(text), posixpath.dirname(source)
        urls = [unquote("".join(groups).partition("#")[0]) for groups in _ADDRESS.findall(text)]
        names = [name.rstrip("\\").strip() for name in re.findall(r"\[\[([^\[\]|#\n]+)", text)]
        for number, url in enumerate(urls + names):
            reached = {"obsidian": obsidian(url, folder, named)}
            if number < len(urls):
                reached["viewer"] = posixpath.normpath(posixpath.join("/", "up", folder, url))[4:]
                if url.startswith("/"):
                    reached["viewer"] = url[1:]
                if in_logseq and re.match(r"[./]*assets/", url):
                    reached["logseq"] = re.sub(r"^(\.\.)?/", "", url)
            found |= {
                (reader, live(source), number, live(to)) for reader, to in reached.items() if to in files
            }
    return found


def obsidian(url, folder, named):
    """The exact path, or else a path that ends with the link: first under this folder, and the shortest."""
    for name in (url.lower(), url.lower() + ".md"):
        if name.startswith(("./", "../")):
            name = "/" + posixpath.normpath(posixpath.join(folder.lower(), name))
        same = named.get(posixpath.basename(name), ())
        exact = [path for path in same if path.lower() == name.removeprefix("/")]
        ends = [path for path in same if path.lower().endswith(f"/{name}")]
        if exact or ends:
            return (exact or sorted(ends, key=lambda path: (not path.startswith(folder), len(path), path)))[0]
    return None


class Journal:
    """Days that link to people, to pictures and to other days, and now and then leave a task open."""

    def __init__(self, style):
        self.style, self.random = style, random.Random(style)
        self.folder = "journals" if style == "logseq" else "daily"

    def path(self, day):
        return f"{self.folder}/{day:%Y_%m_%d}.md" if self.style == "logseq" else f"daily/{day:%Y-%m-%d}.md"

    def link(self, source, target, day=None):
        if self.style == "relative" or (self.style == "logseq" and target.startswith("assets/")):
            address = posixpath.relpath(target, posixpath.dirname(source)).replace(" ", "%20")
            return f"[see]({self.random.choice(('', '', './')) * (address[0] != '.')}{address})"
        if self.style == "logseq" and day:
            ending = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
            return f"[[{day:%b} {day.day}{ending}, {day.year}]]"
        name = target if self.style == "wiki" and self.random.random() < 0.2 else posixpath.basename(target)
        return f"[[{name.removesuffix('.md')}]]"

    def start(self):
        files = {f"pages/Person {number}.md": "Someone.\n" for number in range(10)}
        files["Archive/My own.md"] = "Put here by hand. [[Person 1]]\n"
        return files | ({"logseq/config.edn": "{}\n"} if self.style == "logseq" else {})

    def write(self, day):
        """The files that are written on this day."""
        path, chance = self.path(day), self.random.random
        files, lines = {}, [f"Met {self.link(path, f'pages/Person {day.day % 10}.md')} on day {day:%j}."]
        if chance() < 0.2:
            files[picture := f"assets/photo {day:%y%j}.png"] = "pixels"
            lines.append("!" + self.link(path, picture))
        for odds, days in ((0.15, -self.random.randint(1, 20)), (0.1, self.random.randint(1, 20))):
            if chance() < odds or (self.style != "relative" and chance() < 0.7):
                other = day + timedelta(days)
                lines.append(self.link(path, self.path(other), other))
        if chance() < 0.05:
            lines.append(f"{'TODO' if self.style == 'logseq' else '[ ]'} errand {day:%y%j}")
        if chance() < 0.05:
            files[project] = self.link(project := f"pages/Project {day:%y%j}.md", path, day) + "\n"
        header = "mood:: fine\n\n" if self.style == "logseq" and chance() < 0.5 else ""
        return files | {path: header + "".join(f"- {line}\n" for line in lines)}


def git(root, *arguments, at=START):
    times = {f"GIT_{role}_DATE": at.isoformat() for role in ("AUTHOR", "COMMITTER")}
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=root, env=os.environ | times, check=True, capture_output=True).stdout


def save(root, files, at):
    """As the owner would. Only these files are committed, so git goes on knowing the vault without mem."""
    for path, data in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
        os.utime(root / path, (at.timestamp(),) * 2)
    git(root, "add", "--", *files, at=at)
    git(root, "commit", "-qm", "notes", at=at)


def faults(root, written):
    """The links that are broken, and the files that are lost or changed in more than their addresses."""
    now = files_of(root)
    texts = Counter((live(path), _without_addresses(data)) for path, data in now.items())
    lost = Counter((live(path), _without_addresses(data)) for path, data in written.items()) - texts
    return sorted(working_links(written) - working_links(now)), sorted(path for path, _ in lost)


def _without_addresses(data):
    return re.sub(r"\[\[\.[^\]]*", "[[", _ADDRESS.sub("", data.decode(errors="replace")))


def finish(root, vault, written, old, broken=()):
    more, lost = faults(root, written)
    result = {
        "links": len(working_links(written)),
        "broken": sorted({*broken, *more}),
        "lost": lost,
        "old": len(old),
        "moved": sum((root / "Archive" / path).exists() for path in old),
    }
    vault.eject(yes=True)
    return result | {"left by eject": git(root, "status", "--porcelain").decode().splitlines()}


def live_through(root, style, days, every=1):
    """Write a journal for so many days, with a sweep after every so many."""
    journal, now, broken, new = Journal(style), START, [], {}
    written = {path: text.encode() for path, text in journal.start().items()}
    git(root, "init", "-q")
    save(root, written, now)
    vault = Vault(root, clock=lambda: now)
    vault.init()
    vault.adopt(f"{journal.folder}/", archive=True)
    for number in range(1, days + 1):
        now = START + timedelta(number)
        written |= (new := {path: text.encode() for path, text in journal.write(now).items()})
        save(root, new, now)
        if number % every == 0:
            report = vault.sweep()
            assert not (report.failed or report.trashed or report.purged), report
        if number % (30 * every) == 0:
            broken += faults(root, written)[0]
    old = [journal.path(START + timedelta(number)) for number in range(1, days - OLD)]
    return finish(root, vault, written, old, broken)


def archive_all(root):
    """A third of a real vault's pages stay. The rest are adopted for the archive, on two different nights."""
    written, now = files_of(root), datetime.now(UTC)
    pages = sorted(path for path in written if path.endswith(".md"))
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "notes")
    vault = Vault(root, clock=lambda: now)
    vault.init()
    for batch in (pages[1::3], pages[2::3]):
        now += timedelta(30)
        with (root / ".mem/config.toml").open("a", encoding="utf-8") as settings:
            for path in batch:
                pattern = re.sub(r"[][*?]", r"\\\\\g<0>", path)
                settings.write(f'[[rules]]\nmatch = "/{pattern}"\ntier = "episodic"\nwhen_cold = "archive"\n')
        assert not vault.sweep(yes=True).failed
    return finish(root, vault, written, pages[1::3] + pages[2::3])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vaults", type=Path, nargs="*")
    parser.add_argument("--days", type=int, default=730, help="0 leaves the journals out")
    parser.add_argument("--every", type=int, default=1, help="days between sweeps")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as place:
        os.environ["XDG_CACHE_HOME"] = f"{place}/cache"
        for style in STYLES if options.days else ():
            (folder := Path(place, style)).mkdir()
            print(style, live_through(folder, style, options.days, options.every), flush=True)
        for original in options.vaults:
            print(
                original.name, archive_all(shutil.copytree(original, Path(place, original.name))), flush=True
            )
