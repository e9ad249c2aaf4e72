"""What mem is measured against: `baselines.py NAME [VAULT]`."""

import os
import sys


def stat_pages(folder):
    count = 0
    for entry in os.scandir(folder):
        if entry.is_dir():
            count += stat_pages(entry.path)
        elif entry.name.endswith(".md"):
            count += entry.stat().st_size > 0
    return count


def stat_on_two_cores(vault):
    """As mem walks a large vault on Linux. Each core takes every other folder."""
    trash = f"{vault}/.trash"
    tops = [entry for top in (vault, trash) if os.path.isdir(top) for entry in os.scandir(top)]
    folders = [entry.path for entry in tops if entry.is_dir() and entry.path != trash]
    if not (child := os.fork()):
        sum(map(stat_pages, folders[1::2]))
        os._exit(0)
    count = sum(map(stat_pages, folders[::2])) + sum(entry.stat().st_size > 0 for entry in tops)
    os.waitpid(child, 0)
    return count


def floor():
    """Bare Python. Given a vault, it also stats every page."""
    walk = stat_on_two_cores if sys.platform == "linux" else stat_pages
    print(walk(sys.argv[2]) if sys.argv[2:] else 0)


def typer():
    """A Typer command that takes no value, and so loads no pydantic. No command of mem's can do less."""
    import typer

    del sys.argv[1:]
    app = typer.Typer(add_completion=False, add_help_option=False)
    app.command(add_help_option=False)(lambda: None)
    app()


def loop():
    """The script that anyone would write: rglob, frontmatter.load, the formula."""
    import json
    from datetime import datetime
    from math import exp, log1p
    from pathlib import Path

    import frontmatter

    now, cold = datetime.fromisoformat(os.environ["MEM_NOW"]), []
    for file in Path(sys.argv[2]).rglob("*.md"):
        page = frontmatter.load(file)
        score = page["salience"] * exp(-0.02 * (now - page["updated_at"]).total_seconds() / 86400)
        if read_at := page.get("last_accessed_at"):
            score += 0.6 * log1p(page["access_count"]) * exp(-0.04 * (now - read_at).total_seconds() / 86400)
        if score < 0.2 and not page["pinned"]:
            cold.append({"path": str(file), "score": score})
    print(json.dumps(cold))


def moves():
    """For every page: write a copy, flush it, put it in the page's place, and rename it into a trash."""
    from pathlib import Path

    root = Path(sys.argv[2])
    for file in list(root.rglob("*.md")):
        temporary, target = root / "temporary", root / ".trash" / file.relative_to(root)
        with open(temporary, "wb") as copy:
            copy.write(file.read_bytes())
            copy.flush()
            os.fsync(copy.fileno())
        os.replace(temporary, file)
        target.parent.mkdir(parents=True, exist_ok=True)
        os.rename(file, target)


{"floor": floor, "typer": typer, "loop": loop, "moves": moves}[sys.argv[1]]()
