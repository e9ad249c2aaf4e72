"""Running git in a vault's repository."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..disk.locations import upwards
from ..disk.scan import may_hold_page
from ..values.errors import MemError, UsageError
from ..values.paths import nfc

# Set while git runs a hook or an alias, and relative to another folder than the vault.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
# A user's `log.showSignature` or `log.follow` would change the output.
PLAIN_LOG = ("log", "--no-show-signature", "--no-follow")
PATHS_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")
_CAREFUL = ("--literal-pathspecs", "--no-optional-locks")
# A partial clone would fetch each object that it lacks. The second variable stops a git from before 2024.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git has no command that tells of these, so it is asked where it would keep them.
_OPERATION_FILES = {"rebase-merge": "rebase", "rebase-apply": "rebase", "BISECT_LOG": "bisect"}
_OPERATION_REFS = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class GitError(MemError):
    code = "git"


def git(folder: str, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
    """Git's output. Paths given to it are literal. It uses no network, and no lock that it can do without."""
    return ask(folder, *arguments, stdin=stdin, env=env, most=0)[1]


def ask(
    folder: str, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None, most: int = 1
) -> tuple[int, bytes]:
    """Git's exit code and output, for commands where a code up to `most` is an answer."""
    import subprocess

    environment = {key: value for key, value in os.environ.items() if key not in _INHERITED}
    # A commit would pass these settings on to the user's hooks, and check-ignore refuses literal paths.
    environment |= {} if arguments[0] == "commit" else _OFFLINE
    plain = arguments[0] in ("commit", "check-ignore")
    command = ["git", "-C", folder, *(() if plain else _CAREFUL), *arguments]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment | (env or {}))
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}. Install it, or add it to PATH.") from None
    if not 0 <= done.returncode <= most:
        lines = (done.stderr or done.stdout).decode(errors="replace").strip().split("\n")
        cause = next((line for line in lines if not line.startswith("warning:")), lines[0])
        raise GitError(f"git {arguments[0]} failed: {cause}")
    return done.returncode, done.stdout


def fields(output: bytes) -> list[str]:
    """The parts of git's `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(paths: Iterable[str]) -> bytes:
    """Paths as git's `-z` input."""
    return os.fsencode("".join(f"{path}\0" for path in paths))


def ignored(root: str, paths: Iterable[str]) -> set[str]:
    """Those of these paths that git would not add."""
    # With the index, git would go through all of it for each path, and refuse one in a submodule.
    request = joined(f"./{path}" for path in paths)
    output = ask(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=request)[1] if request else b""
    matched = {path.removeprefix("./") for path in fields(output)}
    known = tracked(root) if matched else set()
    return {path for path in matched if nfc(path) not in known}


def tracked(root: str, folder: str = ".") -> set[str]:
    """The paths in the index, in NFC."""
    return set(map(nfc, fields(git(root, "ls-files", "-z", "--", folder))))


def blob(root: str, name: str) -> bytes:
    """A file's bytes as git stores them."""
    return git(root, "cat-file", "blob", name)


def stage(root: str, paths: Iterable[str], env: dict[str, str] | None = None) -> None:
    """Make the index hold these paths as they are on disk, present or not."""
    git(root, "update-index", "--add", "--remove", "-z", "--stdin", stdin=joined(paths), env=env)


def unmerged(root: str) -> dict[str, list[str | None]]:
    """For each path in conflict, the ids of the base's text, of ours and of theirs."""
    found: dict[str, list[str | None]] = {}
    for row in fields(git(root, "ls-files", "--unmerged", "-z")):
        head, _, path = row.partition("\t")
        _, text, stage = head.split()
        found.setdefault(path, [None, None, None])[int(stage) - 1] = text
    return found


def in_repository(root: str) -> bool:
    """Whether there is a repository to ask, found without starting git."""
    return any(os.path.exists(os.path.join(folder, ".git")) for folder in upwards(root))


class Repository(NamedTuple):
    root: str  # the vault's
    prefix: str  # the vault's path within the repository: empty, or ending in a slash
    head: str | None  # None before the first commit
    is_shallow: bool
    index_file: str
    shallow_file: str

    @classmethod
    def at(cls, root: str) -> "Repository":
        questions = ("--show-prefix", "--is-shallow-repository")
        files = ("--git-path", "index", "--git-path", "shallow")
        output = git(root, "rev-parse", *questions, *files, "--revs-only", "HEAD")
        prefix, shallow, index, cuts, head = os.fsdecode(output).split("\n")[:5]
        return cls(
            root=root,
            prefix=prefix,
            head=head or None,
            is_shallow=shallow == "true",
            index_file=os.path.join(root, index),
            shallow_file=os.path.join(root, cuts),
        )

    @classmethod
    def needed(cls, root: str, by: str) -> "Repository":
        if not in_repository(root):
            raise UsageError(f"{by} needs a git repository, and {root} is in none. `git init` makes one.")
        return cls.at(root)

    def operation(self) -> str | None:
        """The merge, rebase or the like that is under way."""
        options = (part for name in _OPERATION_FILES for part in ("--git-path", name))
        files = os.fsdecode(git(self.root, "rev-parse", *options)).split("\n")
        for file, name in zip(files, _OPERATION_FILES.values(), strict=False):
            if os.path.exists(os.path.join(self.root, file)):
                return name
        return _OPERATION_REFS.get(self.first_ref(_OPERATION_REFS) or "")

    def first_ref(self, names: Collection[str]) -> str | None:
        """The first of these names that stands for a commit."""
        request = "".join(f"{name}\n" for name in names).encode()
        kinds = git(self.root, "cat-file", "--batch-check=%(objecttype)", stdin=request).splitlines()
        return next((name for name, kind in zip(names, kinds, strict=True) if kind == b"commit"), None)

    def checked_out(self, name: str, path: str) -> bytes:
        """A blob as a checkout would give it at this path: decrypted, and with this system's line ends."""
        return git(self.root, "cat-file", "--filters", f"--path={self.prefix}{path}", name)

    def is_partial(self) -> bool:
        """Whether this clone leaves objects with its remote until they are needed."""
        marks = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        return ask(self.root, "config", "--get-regexp", marks)[0] == 0


# Committing some paths, while everything else that is staged or changed stays as it is.


class TrackedPaths(NamedTuple):
    """The vault's paths, in NFC."""

    clean: set[str]  # the same in HEAD, in the index and on disk
    dirty: set[str]


def tracked_paths(repository: Repository) -> TrackedPaths:
    root = repository.root
    rows = fields(git(root, "status", "--porcelain", "-z", "-uno", "--no-renames", "--", "."))
    dirty = {nfc(row[3:].removeprefix(repository.prefix)) for row in rows}
    # Any tag but H marks a file whose changes git has been told not to look for.
    rows = fields(git(root, "ls-files", "-v", "-z"))
    dirty.update(nfc(row[2:]) for row in rows if row[0] != "H")
    return TrackedPaths({nfc(row[2:]) for row in rows} - dirty, dirty)


def check_identity(root: str) -> None:
    try:
        git(root, "var", "GIT_COMMITTER_IDENT")
    except GitError:
        raise GitError(
            "git does not know who is committing, so nothing changed. Set user.name and user.email."
        ) from None


def commit(root: str, known: Sequence[str], new: Sequence[str], message: str) -> str:
    """Returns the commit's id. The user's hooks and signing apply, and a failure leaves nothing staged."""
    # `git commit --only` would try every path on every file, so the commit gets an index of its own.
    paths, own_index = [*known, *new], {"GIT_INDEX_FILE": f"{Repository.at(root).index_file}.mem"}
    try:
        git(root, "read-tree", "-i", "--reset", f"--index-output={own_index['GIT_INDEX_FILE']}", "HEAD")
        stage(root, paths, own_index)
        stage(root, paths)
        git(root, "commit", "--quiet", "--message", message, env=own_index)
    except BaseException:
        with suppress(GitError):
            git(root, "reset", "--quiet", *PATHS_FROM_STDIN, stdin=joined(paths))
        raise
    finally:
        with suppress(OSError):
            os.unlink(own_index["GIT_INDEX_FILE"])
    return git(root, "rev-parse", "HEAD").decode().strip()


# The pages that a sparse checkout leaves out. Their links cannot be seen.


def left_out(root: str, ignore: tuple[str, ...] = ()) -> list[str]:
    """Empty where the checkout is whole, or git cannot be asked."""
    with suppress(GitError):
        if in_repository(root) and ask(root, "config", "--bool", "core.sparseCheckout")[1].strip() == b"true":
            skipped = (row[2:] for row in fields(git(root, "ls-files", "-t", "-z")) if row[0] == "S")
            absent = (path for path in skipped if not os.path.lexists(f"{root}/{path}"))
            return [path for path in absent if may_hold_page(root, path, ignore)]
    return []
