"""The manual is true: its examples run, its generated parts are current, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from .crontabs import private_crontab
from .notes import MEM
from .picture import PICTURE, ROOT, draw

MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", read(page))


def follow(page, home):
    """Run a page's `mem` lines in order, as a new user would in `~/notes`, and give what each printed."""
    left_out = shutil.ignore_patterns(".*", "plan-phase-two.md")  # that page is broken on purpose
    notes = shutil.copytree(ROOT / "sample_vault", home / "notes", ignore=left_out)
    lines = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("mem ")]
    env, printed = os.environ | {"MEM_NOW": "2027-01-15"}, {}
    for line in lines:
        words = shlex.split(line, comments=True)[1:]
        done = subprocess.run(
            [*MEM, *words], cwd=notes, env=env, input="", capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        printed[" ".join(words)] = done.stdout
    return printed


def test_the_readmes_examples_run(tmp_path):
    """CI runs the `make` lines by itself."""
    printed = follow(ROOT / "README.md", tmp_path)
    assert "Would trash" in printed["sweep --dry-run"]
    assert "Restored daily/" in printed["restore --since 7d"]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for the scheduler is a shell script")
def test_the_guide_ends_with_a_nightly_sweep(tmp_path, monkeypatch):
    crontab = private_crontab(tmp_path / "bin", monkeypatch)
    printed = follow(ROOT / "docs/guide.md", tmp_path)
    assert "Restored daily/" in printed["restore --last"]
    assert "sweep -q" in read(crontab)


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[[^]]+\]\(docs/([\w-]+\.md)\)", read(ROOT / "README.md"))
    assert sorted(listed) == [page.name for page in MANUAL]


def test_the_first_help_fits_one_screen(notes):
    lines = notes.mem("--help").stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80


def test_the_python_example_runs(tmp_path):
    shutil.copytree(ROOT / "sample_vault", tmp_path / "sample_vault")
    [code] = blocks(ROOT / "docs/python-api.md", "python")
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "daily/2026-08-24.md 0.057 cold" in done.stdout, done.stderr
    assert done.stdout.splitlines()[-1].startswith("0.2018")


def test_the_generated_reference_is_current():
    pytest.importorskip("cogapp")
    done = subprocess.run(
        [sys.executable, "-m", "cogapp", "--check", *MANUAL], capture_output=True, text=True
    )
    assert done.returncode == 0, f"Run `make docs`.\n{done.stdout}{done.stderr}"


@pytest.mark.skipif(os.name == "nt", reason="the picture is drawn from a POSIX terminal")
def test_the_picture_is_current():
    def words(svg):
        return " ".join(text.text or "" for text in ElementTree.fromstring(svg).findall(".//{*}text")).split()

    assert "Would" in words(read(PICTURE))
    assert words(read(PICTURE)) == words(draw()), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", read(page))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.is_file(), file
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", read(target))
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles], file
