"""Clones of one vault that pull from each other."""

import subprocess

from ai_memory_cli.core.pages.read import read_page

from .notes import needs, stamp

LONG = "".join(f"Line {number} of a page that git can follow when it moves.\n" for number in range(12))


def pair(notes, name="other"):
    """Commit the vault and clone it. Both have the merge driver."""
    save(notes)
    other = notes.clone(notes.root.parent / name)
    for clone in (notes, other):
        clone.vault.git_install()
    return other


def save(notes):
    if not notes.has(".git") or notes.git("status", "--porcelain"):
        notes.commit()


def attempt(notes, *arguments):
    """Whether a git command that may stop at a conflict went through."""
    needs("git")
    moment = stamp(notes.now)
    env = notes.env(GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment, GIT_EDITOR="true")
    done = subprocess.run(
        ["git", *map(str, arguments)], cwd=notes.root, env=env, capture_output=True, encoding="utf-8"
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or conflicts(notes), done.stdout + done.stderr
    return done.returncode == 0


def pull(notes, other, how="--no-rebase"):
    """Commit in both, then pull. False at a conflict."""
    save(notes)
    save(other)
    return attempt(notes, "pull", "-q", how, other.root, "main")


def settle(notes):
    """Finish a stopped pull with nothing but `mem git resolve`. Returns the pages it kept."""
    kept = []
    while True:
        resolved = notes.vault.git_resolve()
        assert resolved.kept and not resolved.problems, (resolved, notes.git("status"))
        kept += resolved.kept
        if attempt(notes, resolved.operation, "--continue"):
            return kept


def conflicts(notes):
    return notes.git("diff", "--name-only", "--diff-filter=U").splitlines()


def keys_of(notes, path):
    return read_page(str(notes.root), path).readable().keys
