"""The frame that the folders hang on: help, what a start loads, and dropping a feature."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ai_memory_cli
from ai_memory_cli.features import FEATURES

from .notes import MEM


def test_the_help_explains_what_a_newcomer_needs_first(notes):
    lines = notes.mem("--help").stdout.splitlines()
    explained = [line.split(maxsplit=1) for line in lines if line.startswith("  ")]
    assert [name for name, _ in explained[:2]] == ["init", "adopt"]
    assert dict(explained)["pin"].startswith("Keep pages")


@pytest.mark.parametrize("words", [[], ["pin"], ["git", "install"]])
def test_help_is_also_a_command(notes, words):
    asked, usual = notes.mem("--vault", ".", "help", *words), notes.mem(*words, "--help")
    assert asked.stdout.split() == usual.stdout.split() != []


@pytest.mark.parametrize(
    "arguments", ["sweep --dry-run", "search -n 3 --tag a --tag b kiln", "status", "new Kiln --salience 1.5"]
)
def test_valid_arguments_load_no_pydantic(notes, arguments):
    """This leans on Typer's insides, so it is the test to watch when Typer is upgraded."""
    command = [sys.executable, "-X", "importtime", *MEM[1:], *arguments.split()]
    done = subprocess.run(command, cwd=notes.root, input="", capture_output=True, text=True, check=True)
    assert "typer" in done.stderr.split() and "pydantic" not in done.stderr.split()


def test_typer_still_refuses_a_value_of_the_wrong_type(notes):
    assert "valid integer" in notes.mem("list", "-n", "few", code=2).stderr


_DAY_IN_THE_LIFE = """
import sys
import ai_memory_cli as mem
from ai_memory_cli.cli.main import run_command
from ai_memory_cli.cli.start import main

assert mem.__file__.startswith(sys.argv[1]) and mem.SweepReport
for line in sys.argv[2:]:
    sys.argv = ["mem", *line.split()]
    assert run_command() == 0, line
sys.argv = ["mem", "--version"]
main()
"""


@pytest.mark.parametrize("feature", FEATURES)
def test_the_rest_works_without_a_feature(notes, tmp_path, feature):
    copy = shutil.copytree(Path(ai_memory_cli.__file__).parent, tmp_path / "source/ai_memory_cli")
    shutil.rmtree(copy / "features" / feature)
    table = copy / "features/__init__.py"
    table.write_text(table.read_text("utf-8").replace(f'    "{feature}",\n', ""), "utf-8")

    notes.page("daily/old.md", "The kiln was fired.", age=200, tier=None)
    lines = ["help", "adopt daily/", "sweep", "status", "log", "search kiln", "restore --last", "doctor"]
    lines += ["eject --yes"] * (feature != "eject")
    done = subprocess.run(
        [sys.executable, "-c", _DAY_IN_THE_LIFE, str(copy), *lines],
        cwd=notes.root,
        env=notes.env(PYTHONPATH=str(copy.parent)),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Restored daily/old.md" in done.stdout
