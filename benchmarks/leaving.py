"""A year of reads and sweeps on copies of real vaults, then `eject`: does git see any change?"""

import argparse
import os
import random
import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from timing import print_head, print_row, workspace

from ai_memory_cli import Vault


def a_year(root: Path, commit: bool) -> None:
    now, chance = datetime.now(UTC), random.Random(0)

    def git(*arguments: str) -> str:
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{now:%Y-%m-%dT%H:%M:%SZ}")
        command = ["git", "-c", "user.name=mem", "-c", "user.email=mem@example.com", *arguments]
        return subprocess.check_output(command, cwd=root, env=os.environ | dates, text=True)

    def save() -> None:
        git("add", "-A")
        git("commit", "-q", "--allow-empty", "-m", "notes")

    git("init", "-q")
    save()
    first, vault = git("rev-parse", "HEAD").strip(), Vault(root, clock=lambda: now)
    pages = vault.init().pages
    vault.adopt("*", "episodic")
    vault.config("sweep.purge", False)
    vault.git_install()
    for _ in range(26):
        live = sorted(page.path for page in vault.list().pages)
        for path in chance.sample(live, min(len(live), 8)):
            vault.show(f"{root}/{path}")
        now += timedelta(days=14)
        vault.sweep(yes=True)
        if commit:
            save()
    start = time.process_time()
    done = vault.eject(yes=True)
    seconds = time.process_time() - start
    left = git("diff", "--name-only", first) + git("ls-files", "--others")
    counts = (pages, len(done.restored), len(done.cleaned), len(done.problems), len(left.splitlines()))
    print_row(root.name, *counts, f"{seconds:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vaults", nargs="+", type=Path, help="folders of notes, which are only copied")
    print_head(
        "vault", "pages", "restored", "cleaned", "problems", "files that differ", "CPU seconds to eject"
    )
    with workspace(None) as folder:
        for source in parser.parse_args().vaults:
            for commit in (False, True):
                copy = folder / f"{source.name}{', sweeps committed' * commit}"
                a_year(shutil.copytree(source, copy, ignore=shutil.ignore_patterns(".git")), commit)


if __name__ == "__main__":
    main()
