"""The README's picture: `python -m tests.picture` draws the demo's real output into docs/dry-run.svg."""

import io
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from .notes import MEM

ROOT = Path(__file__).parent.parent
PICTURE = ROOT / "docs/dry-run.svg"
ARGUMENTS = ["sweep", "--dry-run", "--at", "2027-01-15"]
# rich's own template, less the fonts that it would fetch from the web.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xml:space="preserve" xmlns="http://www.w3.org/2000/svg">
<style>
text {{ font: {char_height}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}{matrix}</g>
</svg>
"""


def draw():
    import pexpect  # not on Windows

    with tempfile.TemporaryDirectory() as folder:
        vault = shutil.copytree(
            ROOT / "sample_vault", f"{folder}/vault", ignore=shutil.ignore_patterns("local")
        )
        env = os.environ | {"TERM": "xterm-256color", "XDG_CACHE_HOME": folder, "COLUMNS": "80"}
        # As in a clone, where the trash's window starts no earlier than its commit.
        env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2027-01-01T00:00:00Z")
        for command in (
            "init -q",
            "add -A",
            "-c user.name=mem -c user.email=mem@example.com commit -qm demo",
        ):
            subprocess.run(["git", *command.split()], cwd=vault, env=env, check=True)
        screen = pexpect.spawn(MEM[0], MEM[1:] + ARGUMENTS, cwd=vault, env=env, encoding="utf-8").read()
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(Text(f"$ mem {' '.join(ARGUMENTS)}"))
    console.print(Text.from_ansi(screen.replace("\r\n", "\n").rstrip()))
    return console.export_svg(title="", code_format=TEMPLATE, unique_id="mem")


if __name__ == "__main__":
    PICTURE.write_text(draw(), encoding="utf-8")
