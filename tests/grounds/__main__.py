"""Live many lives: `python -m tests.grounds FIRST LAST`. It works with any release that Python can import."""

import argparse
import os
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from .life import Life

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("first", type=int, help="the first seed")
parser.add_argument("last", type=int)
parser.add_argument("--no-archive", action="store_true", help="for a release that has none")
parser.add_argument("--keep", metavar="DIR", help="leave each life's vaults and its story here")
options = parser.parse_args()

os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
for role in ("AUTHOR", "COMMITTER"):
    os.environ |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.com"}

seen, failed = Counter(), 0
for seed in range(options.first, options.last + 1):
    with tempfile.TemporaryDirectory(dir=options.keep) as temporary:
        folder = Path(options.keep, f"seed-{seed}").resolve() if options.keep else Path(temporary)
        os.environ |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"), str(folder / "user"))
        life = Life(folder, seed, archive=not options.no_archive)
        try:
            life.live()
        except Exception as error:
            failed += 1
            cause = error if isinstance(error, AssertionError) else traceback.format_exc()
            print(f"Seed {seed}, on {life.now:%F}: {cause}", flush=True)
        (folder / "story.txt").write_text("\n".join(life.story), "utf-8")
        seen += life.oracle.seen + life.events
print(dict(sorted(seen.items())))
print(f"{options.last + 1 - options.first - failed} passed, {failed} failed")
raise SystemExit(bool(failed))
