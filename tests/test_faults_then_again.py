"""After a crash or a full disk at any point, the same command finishes the job."""

import shutil
from contextlib import suppress
from functools import partial

import pytest

from ai_memory_cli import MemError

from .clones import LONG, conflicts, pair, pull, save
from .faults import State, crashes, full_disks
from .hooks import Session, repository
from .notes import Notes, theirs
from .sources import mem0
from .test_connect import THEIRS, write
from .test_consolidate import OTHERS, RELOAD
from .test_faults import no_waiting_for_the_disk  # noqa: F401
from .test_tune import SETTINGS, every, import_history

# Each scene prepares a vault, and returns the command.


def init(notes):
    shutil.rmtree(notes.root / ".mem")
    notes.write("a.md", "Text.\n")
    return notes.vault.init


def remove_a_rule(notes):
    notes.vault.adopt("a/", "episodic")
    return partial(notes.vault.adopt, "a/", remove=True)


def restore(notes, **which):
    for name in "ab":
        notes.page(f"old/{name}.md", name, age=100)
    notes.vault.sweep()
    return partial(notes.vault.restore, *which.pop("pages", ()), **which)


def restore_from_git(notes):
    notes.page("a.md", age=100)
    notes.commit()
    notes.vault.sweep()
    notes.vault.purge(everything=True, yes=True)
    notes.commit()
    return partial(notes.vault.restore, "a.md")


def import_records(notes):
    return partial(notes.vault.import_from, "mem0", mem0(notes.root.parent.parent / "source"))


def hook(notes):
    session = Session(notes, "claude", repository(notes.root.parent.parent / "shop"), "s")
    session.ask("Why is it slow?")

    def answer():
        with suppress(OSError):  # the command line prints it, and exits 0
            session.answer("The index is missing.")

    return answer


def connect(notes):
    write(notes.root.parent / "home", THEIRS["codex"] | {".codex/sessions/2026/01/02/rollout-a.jsonl": ""})
    return partial(notes.vault.connect, "codex")


def disconnect(notes):
    (command := connect(notes))()
    return partial(command, remove=True)


def git_install(notes):
    notes.commit()
    notes.write(".git/info/attributes", "*.png binary\n")
    return notes.vault.git_install


def git_uninstall(notes):
    git_install(notes)()
    return notes.vault.git_uninstall


def git_resolve(notes, ignored=""):
    notes.page("x.md", "Hi.", age=100)
    notes.write(".gitignore", ignored)
    other = pair(notes, "../other")
    other.wait(1)
    for clone in (notes, other):
        clone.vault.touch("x")
    save(notes)
    notes.vault.forget("x")
    assert not pull(notes, other)
    return notes.vault.git_resolve


def resolve_a_rename(notes):
    notes.page("x.md", LONG, age=100)
    other = pair(notes, "../other")
    notes.vault.sweep()
    other.git("mv", "x.md", "y.md")
    assert not pull(notes, other)
    return notes.vault.git_resolve


def resolve_a_lookalike(notes):
    notes.configure('[[rules]]\nmatch = "*"\ntier = "episodic"')
    notes.write("x.md", f"# Monday\n{LONG[:220]}\n")
    notes.commit(age=100)
    other = pair(notes, "../other")
    notes.vault.sweep()
    notes.write("y.md", f"# Friday\n{LONG[:220]}\n")
    other.vault.touch("x")
    assert not pull(notes, other)
    return notes.vault.git_resolve


def consolidate(notes):
    for number, text in enumerate([*RELOAD, *OTHERS[:2]]):
        notes.page(f"{number}.md", text)
    return partial(notes.vault.consolidate, write=True)


def tune(notes):
    notes.configure(SETTINGS)
    import_history(notes, every(100, 3))
    return partial(notes.vault.tune, apply=True)


SCENES = {
    "init": init,
    "adopt --remove": remove_a_rule,
    "restore --last": partial(restore, last=True),
    "restore --since": partial(restore, since="1d"),
    "restore --all": partial(restore, everything=True),
    "restore a folder": partial(restore, pages=["old/"]),
    "restore from git": restore_from_git,
    "import": import_records,
    "hook": hook,
    "connect": connect,
    "connect --remove": disconnect,
    "git install": git_install,
    "git uninstall": git_uninstall,
    "git resolve": git_resolve,
    "git resolve, with an ignored trash": partial(git_resolve, ignored=".trash/\n"),
    "git resolve, after a rename": resolve_a_rename,
    "git resolve, beside a lookalike": resolve_a_lookalike,
    "consolidate --write": consolidate,
    "tune --apply": tune,
}


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """The vault and the clients' settings are in one folder, in which faults are made."""
    (home := tmp_path / "machine/home").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_TEMPLATE_DIR", str(home))  # none of git's sample hooks to copy
    return Notes(tmp_path / "machine/notes")


def outcome(notes):
    """Pages by their text, verdict and reads, the ledger by its lines, and settings by their bytes."""
    found = {"reasons": notes.reasons(), "sessions": set(), "imported": set()}
    found["reads"] = {page.path: page.access_count for page in notes.vault.list().pages if page.access_count}
    for file, (data, _) in State(notes.root.parent).files.items():
        if file.parent.name == "agent-sessions":  # one whose page cannot be read goes on in another
            found["sessions"] |= {line for line in data.splitlines() if line.startswith(b">")}
            del found["reasons"][f"agent-sessions/{file.name}"]
        elif file.parent.name == "imported":
            found["imported"] |= set(data.split())
        elif file.suffix == ".md":
            found[file] = theirs(data)
        elif file.name in ("attributes", "config", "config.toml", "hooks.json"):
            found[file] = data
    return found


@pytest.mark.parametrize("faults", [crashes, full_disks])
@pytest.mark.parametrize("name", SCENES)
def test_the_same_command_finishes_the_job(notes, monkeypatch, name, faults):
    command = SCENES[name](notes)
    start, before = State(notes.root.parent), outcome(notes)
    assert not getattr(command(), "problems", ())
    wanted = outcome(notes)
    assert wanted != before
    start.put_back()
    for _ in faults(notes.root.parent, command, monkeypatch):
        with suppress(MemError):  # as when nothing is left to restore
            command()
        assert outcome(notes) == wanted
        assert not name.startswith("git resolve") or not conflicts(notes)
