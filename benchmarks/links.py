"""Links in real vaults: does each one that Obsidian or Logseq would follow keep its page?

    python benchmarks/links.py VAULT... [--against OTHER_MEM]

The two resolvers here follow those programs' rules, and share no code with mem. With `--against`, a fifth
of the pages are pinned and the rest made cold, and the two programs' verdicts are compared.
"""

import argparse
import json
import os
import posixpath
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

from ai_memory_cli import Vault


def without_code(text):
    lines, fence = [], None
    for line in text.split("\n"):
        mark = re.match(r"[\s>]*(?:[-*] |\d+\. )?\s*(`{3,}(?=[^`]*$)|~{3,})(.*)", line)
        if not fence and mark:
            fence = mark[1]
        elif not fence:
            lines.append(re.sub(r"(`+).+?\1", "", line))
        elif mark and mark[1].startswith(fence) and not mark[2].strip():
            fence = None
    return "\n".join(lines)


def obsidian(pages):
    """Pairs of a page and the one that it links to: by path, else the nearest file of that name."""
    paths = {path.lower(): path for path in pages}
    for source, text in pages.items():
        text, folder = without_code(text), posixpath.dirname(source).lower()
        urls = [unquote(url) for url in re.findall(r"\]\(<?([^()<>#\s]+)", text) if ":" not in url]
        for target in re.findall(r"(?<!\\)\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]", text) + urls:
            name = target.rstrip("\\").strip().lower().removesuffix(".md") + ".md"
            if name.startswith(("./", "../")):
                name = "/" + posixpath.normpath(posixpath.join(folder, name))
            ends = [path for path in paths if f"/{path}".endswith(name if name[0] == "/" else "/" + name)]
            if ends:
                best = min(ends, key=lambda p: (p != name.lstrip("/"), not p.startswith(folder), len(p)))
                yield source, paths[best]


def logseq(pages):
    """The same by a page's title, alias, journal date or block id, from links, tags and properties."""
    named = defaultdict(set)
    for path, text in pages.items():
        name = unquote(Path(path).stem.replace("___", "/"))
        if re.fullmatch(r"\d{4}_\d\d_\d\d", name):
            day = datetime.strptime(name, "%Y_%m_%d")
            ending = "th" if day.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
            name = f"{day:%b} {day.day}{ending}, {day.year}"
        header = re.match(r"---\n.*?\n---|(?:[\w-]+::[^\n]*\n)*", text, re.DOTALL)[0]
        title, alias = (re.search(rf"(?m)^{key}::? (.+)", header) for key in ("title", "alias"))
        ids = re.findall(r"\bid:: (\S+)", without_code(text))
        for own in [title[1] if title else name, *(alias[1].split(",") if alias else ()), *ids]:
            named[own.strip(' "[]').lower()].add(path)
    for source, text in pages.items():
        text = without_code(text)
        wanted = re.findall(r"\[\[([^\[\]\n]+)\]\]", text) + re.findall(r"\(\(([0-9a-f-]{36})\)\)", text)
        wanted += re.findall(r"""(?<!\S)#([^\s#,.!?"':;\[\]()]+)""", text)
        wanted += re.findall(r"(?m)^[\s-]*([\w-]+):: ", text)
        wanted += [tag for line in re.findall(r"(?m)^[\s-]*tags::? (.+)", text) for tag in line.split(",")]
        yield from ((source, path) for name in wanted for path in named[name.strip(" []").lower()])


def verdicts(command, root):
    environment = os.environ | {"XDG_CACHE_HOME": tempfile.mkdtemp(dir=root.parent)}
    done = subprocess.run([*command, "list", "--json", "--vault", root], capture_output=True, env=environment)
    return {page["path"]: page["reason"] for page in json.loads(done.stdout)["pages"]}


def compare(root, pages, other):
    pinned = [path for path in pages if zlib.crc32(path.encode()) % 5 == 0]
    rules = ['match = "*"\ntier = "episodic"']
    patterns = ("/" + re.sub(r"([][*?])", r"\\\1", path) for path in pinned)
    rules += [f"match = {json.dumps(pattern, ensure_ascii=False)}\npinned = true" for pattern in patterns]
    (root / ".mem/config.toml").write_text("".join(f"[[rules]]\n{rule}\n" for rule in rules), "utf-8")
    for path in pages:
        os.utime(root / path, (1.5e9, 1.5e9))
    before, after = verdicts([other], root), verdicts([sys.executable, "-m", "ai_memory_cli"], root)
    going = [{path for path, reason in side.items() if reason == "cold"} for side in (before, after)]
    print(f"  of {len(pages)} pages, {len(going[0])} went and {len(going[1])} go")
    print(f"  now kept: {dict(Counter(after[path] for path in going[0] - going[1]))}")
    print(f"  no longer kept: {sorted(going[1] - going[0])}")


def check(root, other):
    pages = {file.relative_to(root).as_posix(): file.read_text("utf-8") for file in root.rglob("*.md")}
    vault = Vault(root)
    for resolver in (obsidian, logseq) if (root / "journals").exists() else (obsidian,):
        pairs = {(source, target) for source, target in resolver(pages) if source != target}
        back = {target: vault.links(target).back for target in {target for _, target in pairs}}
        missed = sorted((source, target) for source, target in pairs if source not in back[target])
        print(
            f"{root.name}, by {resolver.__name__}: {len(pairs)} links, {len(missed)} missed",
            *missed,
            sep="\n  ",
        )
    if other:
        compare(root, pages, other)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vaults", type=Path, nargs="+")
    parser.add_argument("--against", help="the path of another version's `mem`")
    options = parser.parse_args()
    for original in options.vaults:
        with tempfile.TemporaryDirectory() as place:
            os.environ["XDG_CACHE_HOME"] = f"{place}/cache"
            copy = shutil.copytree(original, Path(place, original.name))
            (copy / ".mem").mkdir(exist_ok=True)
            (copy / ".mem/config.toml").write_text("", "utf-8")
            check(copy, options.against)
