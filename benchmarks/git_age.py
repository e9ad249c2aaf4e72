"""What it costs to take ages from git: a dry run with and without hashes, over one long history.

python benchmarks/git_age.py [--pages 10000] [--repeat 15]
"""

import argparse
import re
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

from timing import MEM, baseline, medians, print_head, print_row, run, workspace
from vaults import generate

WHO = "benchmark <benchmark@example.com>"


def git(root: Path, *arguments: str, stdin: bytes = b"") -> None:
    who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", "-C", root, *who, *arguments], input=stdin, check=True)


def repository(source: Path, root: Path, *, hashes: bool) -> Path:
    """One commit a page, at the page's `updated_at`. Without hashes, only that commit dates the page."""
    commits = []
    for file in source.rglob("*.md"):
        text = file.read_text()
        at = datetime.fromisoformat(re.search(r"(?m)^updated_at: (.*)", text)[1]).timestamp()
        data = text if hashes else re.sub(r"(?m)^(updated_at|content_hash): .*\n", "", text)
        commits.append((int(at), file.relative_to(source).as_posix(), data))
    stream = "".join(
        f"commit refs/heads/main\ncommitter {WHO} {at} +0000\ndata 0\n"
        f"M 644 inline {path}\ndata {len(data.encode())}\n{data}\n"
        for at, path, data in sorted(commits)
    )
    shutil.copytree(source / ".mem", root / ".mem")
    git(root, "init", "-q", "-b", "main")
    git(root, "fast-import", "--quiet", stdin=stream.encode())
    git(root, "reset", "-q", "--hard")
    return root


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--repeat", type=int, default=15)
    options = parser.parse_args()
    with workspace(None) as folder:
        source = generate(folder / "source", options.pages)
        roots = {
            name: repository(source, folder / name, hashes=name == "hashes") for name in ("hashes", "git")
        }

        def arguments(root):
            return MEM, "sweep", "--dry-run", "--json", "--vault", root

        def dry_run(root):
            return run(*arguments(root))

        def after_commit(root):
            git(root, "commit", "-q", "--allow-empty", "-m", "more")
            return dry_run(root)

        print_head("dry run", "with hashes, s", "ages from git, s", "ratio")
        for label, case, repeat in (
            ("first", dry_run, 1),
            ("warm", dry_run, options.repeat),
            ("after a commit", after_commit, options.repeat),
        ):
            times = medians(
                {name: lambda root=root, case=case: case(root) for name, root in roots.items()}, repeat
            )
            hashes, from_git = times["hashes"].seconds, times["git"].seconds
            print_row(label, f"{hashes:.3f}", f"{from_git:.3f}", f"{from_git / hashes:.2f}")
        if len({subprocess.check_output(arguments(root)) for root in roots.values()}) != 1:
            raise SystemExit("The two vaults gave different sweeps.")
        verbs = {
            verb: lambda verb=verb: run(MEM, "git", verb, "--vault", roots["hashes"])
            for verb in ("install", "uninstall")
        }
        times = medians(verbs | {"floor": lambda: baseline("floor")}, options.repeat)
        print_head("command", "times bare Python")
        for verb in verbs:
            print_row(f"git {verb}", f"{times[verb].seconds / times['floor'].seconds:.1f}")


if __name__ == "__main__":
    main()
