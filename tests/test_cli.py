"""The conventions that every command keeps to."""

import subprocess

import pytest
from typer.main import get_command

from ai_memory_cli.cli.main import app

from .notes import MEM

PAGE_FIELDS = "path title tier pinned salience tags updated_at access_count last_accessed_at score cold_at"


def test_how_the_vault_is_found(notes, tmp_path):
    notes.page("deep/x.md")
    for arguments, options in [
        (["list"], {"cwd": notes.root / "deep"}),
        (["--vault", notes.root, "list"], {"cwd": tmp_path}),
        (["list", "--vault", notes.root], {"cwd": tmp_path, "env": {"MEM_VAULT": "nowhere"}}),
        (["list"], {"cwd": tmp_path, "env": {"MEM_VAULT": str(notes.root)}}),
    ]:
        assert [page["path"] for page in notes.json(*arguments, **options)["pages"]] == ["deep/x.md"]
    assert "mem init" in notes.mem("list", cwd=tmp_path, code=2).stderr


def test_json_fields(notes):
    notes.page("x.md", age=100)
    page = {*PAGE_FIELDS.split(), "verdict", "reason"}
    assert page <= notes.json("list")["pages"][0].keys()
    explained = notes.json("explain", "x", "--model", "fsrs")
    assert page | {"model", "threshold", "age_days", "terms"} <= explained.keys()
    assert {"stability", "difficulty", "retrieval_strength", "storage_strength"} <= explained["terms"].keys()
    sweep = notes.json("sweep")
    assert {"dry_run", "trashed", "purged", "revived", "kept", "problems"} <= sweep.keys()
    assert sweep["trashed"][0]["score"] == pytest.approx(0.1353352832366127, abs=1e-15)
    assert notes.json("trash")["pages"] == [
        {
            "path": "x.md",
            "trash_path": ".trash/x.md",
            "trashed_at": "2026-06-01T12:00:00Z",
            "purge_at": "2026-11-28T12:00:00Z",
            "reason": "cold",
            "title": "x",
            "returns": None,
            "spared": None,
        }
    ]


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("swep", 2, "sweep"),
        ("list --colour", 2, "--colour"),
        ("list -n -1", 2, "-n"),
        ("list --at 03/04/2026", 2, "ambiguous"),
        ("list --at +99999y", 2, "9999"),
        ("list --cold-within soon", 2, "duration"),
        ("set x --salience nan", 2, "--salience"),
        ("set x --ttl 6M", 2, "6min or 6mo"),
        ("set x", 2, "Nothing to set"),
        ("sweep --tier working", 2, "--tier"),
        ("sweep --model fsrs", 2, "--dry-run"),
        ("feedback x great", 2, "helpful"),
        ("restore", 2, "--last"),
        ("show nothing", 1, "No page"),
        ("restore x", 1, "trash"),
    ],
)
def test_an_error_is_short_and_has_json_and_a_code(notes, line, code, cause):
    notes.page("x.md")
    done = notes.mem(*line.split(), "--json", code=code)
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) <= 2
    assert done.stdout.startswith('{"error": {"code": ')


def test_piped_output_is_whole_plain_and_inert(notes):
    title = "fix [/etc] :smile: [[home]] " + "long " * 40
    notes.page("x.md", title=f'"{title}\\e[31m"')
    for command in ("list", "explain x"):
        assert f"{title}\ufffd[31m" in notes.mem(*command.split()).stdout


def test_a_closed_pipe_is_no_traceback(notes):
    for number in range(800):
        notes.page(f"{'long-' * 20}{number}.md")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*MEM, "list"], cwd=notes.root, **pipes) as child:
        assert child.stdout.read(5) == b"score"
        child.stdout.close()
        assert child.stderr.read() == b""


def test_quiet_prints_only_failures(notes):
    notes.page("x.md", age=100)
    done = notes.mem("sweep", "-q")
    assert (done.stdout, done.stderr, notes.has("x.md")) == ("", "", False)


def test_the_dry_run_says_what_why_and_what_next(notes):
    notes.page("x.md", age=100)
    notes.page("y.md")
    lines = [" ".join(line.split()) for line in notes.mem("sweep", "--dry-run").stdout.splitlines()]
    assert {"0.135 100d never cold x.md", "1 warm score at or above the threshold", "mem sweep do it"} <= set(
        lines
    )


@pytest.mark.parametrize("model", ["decay", "fsrs"])
def test_status_and_explain_fit_80_columns(notes, model):
    notes.page("x.md", age=100, access_count=12345, last_accessed_at="2026-05-01")
    notes.page("y.md", age=70)
    for command in (["status"], ["explain", "x"]):
        assert max(map(len, notes.mem(*command, "--model", model).stdout.splitlines())) <= 80


def test_every_command_has_help_with_an_example():
    root = get_command(app)
    for name in root.list_commands(None):
        command = root.get_command(None, name)
        for leaf in getattr(command, "commands", {name: command}).values():
            assert leaf.hidden or f"mem {name}" in leaf.help


@pytest.mark.parametrize(
    ("words", "offered"), [("mem sw", "sweep"), ("mem pin a/", "a/x.md"), ("mem set --tier se", "semantic")]
)
def test_shell_completion(notes, words, offered):
    notes.page("a/x.md")
    env = {"_MEM_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(len(words.split()) - 1)}
    assert notes.mem(env=env).stdout.split() == [offered]
