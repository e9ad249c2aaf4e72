"""Running git in a vault's repository."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ..disk.locations import upwards
from ..disk.scan import may_hold_page
from ..values.errors import MemError, UsageError
from ..values.paths import nfc

# Set while git runs a hook or an alias, and relative to another folder than the vault.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
# A user's `log.showSignature` or `log.follow` would change the output.
PLAIN_LOG = ("log", "--no-show-signature", "--no-follow")
_CAREFUL = ("--literal-pathspecs", "--no-optional-locks")
# A partial clone would fetch each object that it lacks. The second variable stops a git from before 2024.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git has no command that tells which operation is under way, but each leaves a file or a ref.
_OPERATION_FILES = {"rebase-merge": "rebase", "rebase-apply": "rebase", "BISECT_LOG": "bisect"}
_OPERATION_REFS = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_FEW = 20  # up to this many pages are asked after by name; more, by one look at the whole vault
_PATHS_A_COMMAND = 100  # Windows limits the length of a command line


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


def tracked(root: str) -> set[str]:
    """The paths in the index, in NFC."""
    return set(map(nfc, fields(git(root, "ls-files", "-z"))))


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
    branch: str  # empty on a detached HEAD
    git_folder: str
    shallow_file: str  # which all work trees share

    @classmethod
    def at(cls, root: str) -> "Repository":
        places = ("--show-prefix", "--absolute-git-dir", "--git-path", "shallow")
        output = git(root, "rev-parse", *places, "--revs-only", "HEAD", "--symbolic-full-name", "HEAD")
        prefix, git_folder, shallow, *names = os.fsdecode(output).split("\n")[:-1]
        if len(names) < 2:  # a branch with no commit
            names = ["", os.fsdecode(git(root, "symbolic-ref", "HEAD")).strip()]
        head, ref = names
        branch = "" if ref == "HEAD" else ref.removeprefix("refs/heads/")
        return cls(root, prefix, head or None, branch, git_folder, os.path.join(root, shallow))

    @classmethod
    def needed(cls, root: str, by: str) -> "Repository":
        if not in_repository(root):
            raise UsageError(f"{by} needs a git repository, and {root} is in none. `git init` makes one.")
        return cls.at(root)

    @property
    def index_file(self) -> str:
        return f"{self.git_folder}/index"

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(self.shallow_file)

    def operation(self) -> str | None:
        """The merge, rebase or the like that is under way."""
        for file, name in _OPERATION_FILES.items():
            if os.path.exists(f"{self.git_folder}/{file}"):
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

    def left_out(self, ignore: tuple[str, ...] = ()) -> list[str]:
        """The pages that a sparse checkout leaves out. Their links cannot be seen."""
        if not os.path.exists(f"{self.git_folder}/info/sparse-checkout"):
            return []
        skipped = (row[2:] for row in fields(git(self.root, "ls-files", "-t", "-z")) if row[0] == "S")
        absent = (path for path in skipped if not os.path.lexists(f"{self.root}/{path}"))
        return [path for path in absent if may_hold_page(self.root, path, ignore)]


# What is not committed yet. All paths are the vault's, in NFC.


class Uncommitted(NamedTuple):
    status: str  # A for added, R100 for renamed with the same text, anything else for changed
    source: str | None = None  # of a rename


class WorkTree(NamedTuple):
    tracked: set[str]
    uncommitted: dict[str, Uncommitted]
    unwatched: set[str]  # git has been told not to look for changes to these


def work_tree(repository: Repository, paths: Sequence[str] = (), *, whole: bool = False) -> WorkTree:
    """Which of these pages git tracks, and how they differ from HEAD. With `whole`, all others too."""
    root, prefix = repository.root, repository.prefix
    scope = paths if len(paths) <= _FEW and not whole else ["."]
    parts = iter(fields(git(root, "status", "--porcelain=v2", "-z", "-uno", "--renames", "--", *scope)))
    uncommitted = {}
    for part in parts:
        if column := {"1": 8, "2": 9, "u": 10}.get(part[0]):  # where each kind of row has its path
            *columns, path = part.split(" ", column)
            source = nfc(next(parts).removeprefix(prefix)) if part[0] == "2" else None
            only = {"A.": "A", ".A": "A", "R.": columns[-1]}  # a rename's last column is its similarity
            uncommitted[nfc(path.removeprefix(prefix))] = Uncommitted(only.get(columns[1], "M"), source)
    if scope is paths and any(change.status == "A" for change in uncommitted.values()):
        return work_tree(repository, paths, whole=True)  # only the whole vault shows whether that is a rename
    rows = [row.partition("\t") for row in fields(git(root, "ls-files", "-v", "--stage", "-z", "--", *scope))]
    unwatched = {nfc(path): head.split()[2] for head, _, path in rows if head[0] != "H"}  # H is the usual tag
    doubtful = [path for path in paths if nfc(path) in unwatched and os.path.exists(f"{root}/{path}")]
    for start in range(0, len(doubtful), _PATHS_A_COMMAND):
        some = doubtful[start : start + _PATHS_A_COMMAND]
        for path, text in zip(some, git(root, "hash-object", "--", *some).decode().split(), strict=True):
            if text != unwatched[nfc(path)]:
                uncommitted[nfc(path)] = Uncommitted("M")
    return WorkTree({nfc(path) for _, _, path in rows}, uncommitted, set(unwatched))


def tracked_paths(repository: Repository) -> tuple[set[str], set[str]]:
    """Those that are the same in HEAD, in the index and on disk; and those that may differ."""
    tracked, uncommitted, unwatched = work_tree(repository, whole=True)
    dirty = {*uncommitted, *unwatched, *(change.source for change in uncommitted.values() if change.source)}
    return tracked - dirty, dirty
