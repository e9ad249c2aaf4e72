"""Finding the pages that a caller means: by a path, a file name, an alias or a title, or by filters."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import normcase, splitdrive
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from ..disk.scan import is_page
from ..values.errors import AmbiguousError, MemError, NotFoundError, Problem, UsageError
from ..values.links import TITLE
from ..values.page import TIERS, Page
from ..values.paths import (
    SUFFIXES,
    TRASH,
    fold,
    is_markdown,
    literal,
    matcher,
    nfc,
    stem,
    well_formed,
    without_suffix,
)
from ..values.selection import Selection
from .base import Base, Duration, Many, Moment, as_tuple, choice, later, time_ago

if TYPE_CHECKING:
    from ..pages.read import PageFile
    from .run import Run, Writer
    from .view import View

Found = str | MemError  # a path, or why there is none


class Location(NamedTuple):
    path: str
    line: int | None


def find(view: "View", name: str, *, reading: bool = False) -> str:
    return locate(view, name, reading=reading).path


def locate(view: "View", name: str, *, reading: bool = False) -> Location:
    """A page, or `PAGE:LINE` as search and grep print it. A title such as `Call at 10:30` comes first."""
    at = re.fullmatch(r"(.+?):(\d{1,9})(?::\d*)?", name)
    meanings = [Location(name, None), *([Location(at[1], max(1, int(at[2])))] if at else ())]
    for meaning in meanings[1:] if at and is_markdown(at[1]) else meanings:
        [found] = find_all(view, [meaning.path], reading=reading)
        if not isinstance(found, NotFoundError):
            break
    if isinstance(found, MemError):
        raise found
    return Location(found, meaning.line)


def find_all(view: "View", names: Sequence[str], *, reading: bool = False) -> list[Found]:
    """Live pages. A path costs a stat, whatever the vault's size; other names share one refresh.

    Only a command that is just `reading` may be given a page by a guess.
    """
    vault, ignore = view.run.vault, view.run.settings.ignore
    # To an agent, only a whole path means another project's page.
    as_paths = names if vault.within is None else filter(is_markdown, names)
    direct = {name: paths for name in as_paths if (paths := on_disk(vault, ignore, name))}
    others = [name for name in names if name not in direct]
    looked_up = _look_up(view, others, reading) if others else {}
    return [_only(name, direct[name]) if name in direct else looked_up[name] for name in names]


def find_in_trash(
    view: "View", names: Sequence[str], *, reading: bool = False
) -> list[list[Page] | MemError]:
    """For each name, the trashed copies of one page, latest first. A path in `.trash` names one copy."""
    places = {name: [p + s for p in _spellings(view.run, name) for s in ("", *SUFFIXES)] for name in names}
    matches = _matches(view, names, trashed=True, guess=reading)
    found: list[list[Page] | MemError] = []
    for name in names:
        exact = view.at([place for place in places[name] if place.startswith(TRASH)])
        copies = exact or view.at(matches[name]) or view.at([TRASH + place for place in places[name]])
        copies.sort(key=lambda page: (page.keys.trashed_at or 0, page.note.mtime), reverse=True)
        if len({page.note.home for page in copies}) > 1:
            copies = [page for page in copies if page.note.home in places[name]] or copies
        if not copies:
            found.append(NotFoundError(f"No page `{name}` in the trash. `mem trash` lists it."))
        elif len({page.note.home for page in copies}) > 1:
            found.append(ambiguous(name, [page.path for page in copies]))
        else:
            found.append(copies)
    return found


def from_root(run: "Run", path: str) -> str:
    """A path that may not exist yet. One that starts with a dot is from the current folder, as for a PAGE."""
    path = path.replace(os.sep, "/")
    if "\0" in path or not (os.path.isabs(path) or path.partition("/")[0] in (".", "..")):
        return path
    whole = os.path.realpath(os.path.join(run.cwd or run.root, path))
    try:
        return os.path.relpath(whole, run.root).replace(os.sep, "/") + "/" * path.endswith("/")
    except ValueError:  # on another drive
        raise UsageError(f"`{path}` is outside the vault.") from None


def as_on_disk(root: str, path: str) -> str:
    """Where the disk ignores letter case, a new page's folders as they are spelled: rules go by that."""
    *folders, name = path.split("/")
    done = ""
    for folder in folders:
        here = f"{root}/{done}"
        if os.path.isdir(here + folder) and os.path.isdir(here + folder.swapcase()):
            spelled = [entry for entry in os.listdir(here) if fold(entry) == fold(folder)]
            folder = spelled[0] if len(spelled) == 1 else folder
        done += f"{folder}/"
    return done + name


def _spellings(run: "Run | Base", name: str) -> list[str]:
    """The paths within the vault that a name may be, from the root and from the current folder."""
    if not name or "\0" in name or name != well_formed(name):
        return []
    here = run.cwd or run.root
    bases = {here} if name.replace(os.sep, "/").startswith(("./", "../")) else {run.root, here}
    paths = []
    for base in bases:
        folder, leaf = os.path.split(os.path.join(base, name))
        whole = os.path.join(os.path.realpath(folder), leaf)
        if whole.startswith(prefix := os.path.join(run.root, "")):
            paths.append(whole.removeprefix(prefix).replace(os.sep, "/"))
    return sorted(set(paths))


def on_disk(vault: Base, ignore: tuple[str, ...], name: str, *, any_case: bool = False) -> list[str]:
    def exists(path: str) -> bool:
        # Where letter case is ignored, only the catalogue has the spelling that rules must be tested on.
        return is_page(vault.root, path, ignore) and (
            any_case or not os.path.exists(f"{vault.root}/{path.swapcase()}")
        )

    spelled = ([path, *(path + suffix for suffix in SUFFIXES)] for path in _spellings(vault, name))
    return [
        found for paths in spelled for found in (paths[:1] if exists(paths[0]) else filter(exists, paths[1:]))
    ]


def _keys(run: "Run", name: str) -> list[set[str]]:
    """The folded names to try, best first: whole paths, then file names and aliases, then titles."""
    text = fold(well_formed(name))
    paths = {"/" + fold(without_suffix(path)) for path in _spellings(run, name)}
    return [paths, {without_suffix(text), text} if text[:1] not in "/" else set(), {TITLE + text}]


def _matches(view: "View", names: Sequence[str], *, trashed: bool, guess: bool) -> dict[str, list[str]]:
    """To `guess` is to take a heading for a title, though it may be only a section's."""
    keys = {name: _keys(view.run, name) for name in names}
    known = view.named({key for ranks in keys.values() for rank in ranks for key in rank}, trashed=trashed)
    if hidden := view.hidden(path for paths in known.values() for path in paths) - set(names):
        known = {key: [path for path in paths if path not in hidden] for key, paths in known.items()}
    for key in () if guess else [key for key in known if key.startswith(TITLE)]:
        known[key] = [page.path for page in view.at(known[key]) if not page.note.title_is_guess]
    ranked = {
        name: (sorted({path for key in rank for path in known.get(key, ())}) for rank in ranks)
        for name, ranks in keys.items()
    }
    return {name: next(filter(None, ranks), []) for name, ranks in ranked.items()}


def _look_up(view: "View", names: Sequence[str], reading: bool) -> dict[str, Found]:
    matches = _matches(view, names, trashed=False, guess=reading)
    trashed = _matches(view, names, trashed=True, guess=reading)
    few = sum(not paths for paths in matches.values()) <= 3
    found: dict[str, Found] = {}
    for name, paths in matches.items():
        as_typed = {nfc(without_suffix(path)) for path in _spellings(view.run, name)}
        exact = [path for path in paths if nfc(without_suffix(path)) in as_typed]
        # The page at that very path has gone, so one of its name in another folder would be a guess.
        gone = any(nfc(without_suffix(page.note.home)) in as_typed for page in view.at(trashed[name]))
        if exact or (paths and (reading or not gone)):
            found[name] = _only(name, exact or paths)
        elif trashed[name] or name.replace(os.sep, "/").startswith(TRASH):
            hint = f"For {paths[0]}, give its path." if paths else "`mem restore PAGE` brings it back."
            found[name] = NotFoundError(f"`{name}` is in the trash. {hint}")
        else:
            found[name] = NotFoundError(f"No page `{name}`. {_hint(view, name, few)}")
    return found


def _hint(view: "View", name: str, suggest: bool) -> str:
    from difflib import get_close_matches

    run = view.run
    if name and any(os.path.isdir(f"{run.root}/{path}") for path in _spellings(run, name)):
        return "That is a folder. `mem list --path` lists its pages, and `mem adopt` gives them a tier."
    if any(os.path.lexists(f"{run.root}/{path}") for path in _spellings(run, name)):
        return "That path is skipped: it is not markdown, or is a symlink, ignored, or in a dot folder."
    if suggest and (headed := _matches(view, [name], trashed=False, guess=True)[name]):
        return f"That is only a heading in {headed[0]}. To change that page, give its path."
    wanted = fold(stem(name))[:100]
    pieces = {wanted[:2], wanted[-2:]}  # a typo rarely spoils both ends, and this spares most comparisons
    stems: dict[str, str] = {}
    for path in view.scan.paths if suggest else ():
        if not path.startswith(TRASH) and not pieces.isdisjoint(((own := stem(path).lower())[:2], own[-2:])):
            stems[own] = path
            if len(stems) == 5000:
                break
    near = [stems[match] for match in get_close_matches(wanted, stems, 3)]
    near = sorted(set(near) - view.hidden(near), key=near.index)
    return f"Did you mean {' or '.join(near)}?" if near else "`mem list` and `mem search` find pages."


def _only(name: str, paths: list[str]) -> Found:
    return paths[0] if len(paths) == 1 else ambiguous(name, paths)


def ambiguous(name: str, paths: list[str]) -> AmbiguousError:
    more = f" and {len(paths) - 10} more" if len(paths) > 10 else ""
    return AmbiguousError(f"`{name}` could be {', '.join(paths[:10])}{more}. Give a path that fits only one.")


class Named(NamedTuple):
    run: "Writer"
    pages: list[tuple["PageFile", Page]]
    problems: list[Problem]


@contextmanager
def named_pages(run: "Run", names: Sequence[str], *, dry_run: bool = False) -> Iterator[Named]:
    """Live pages, each once, read afresh under the lock. Of several names, a bad one is only a problem."""
    from .run import reporting, writing
    from .view import View

    if not names:
        raise UsageError("Name at least one page.")
    problems: list[Problem] = []
    alone = len(names) == 1
    paths: dict[str, None] = {}
    for name, found in zip(names, find_all(View(run), names), strict=True):
        with reporting(problems, name, alone=alone):
            if isinstance(found, MemError):
                raise found
            paths[found] = None
    with writing(run, dry_run=dry_run or not paths) as run:
        files = []
        for path in paths:
            with reporting(problems, path, alone=alone):
                (file := run.read(path)).readable()
                files.append(file)
        yield Named(run, list(zip(files, run.pages([file.note for file in files]), strict=True)), problems)


def named_in_trash(
    view: "View", names: Sequence[str], problems: list[Problem], *, exactly: bool = False
) -> list[Page]:
    """Of a path that was trashed twice, the latest copy. With `exactly`, that is ambiguous."""
    from .run import reporting
    from .view import once_each

    pages: list[Page] = []
    for name, copies in zip(names, find_in_trash(view, names), strict=True):
        with reporting(problems, name, alone=len(names) == 1):
            if isinstance(copies, MemError):
                raise copies
            if exactly and len(copies) > 1:
                raise ambiguous(name, [page.path for page in copies])
            pages.append(copies[0])
    return once_each(pages)


# From the keyword arguments that select pages to a checked `Selection`.


class Filters(TypedDict, total=False):
    tier: Many | None
    tag: Many | None
    path: Many | None
    pinned: bool
    cold: bool
    cold_within: Duration | None
    project: str | None
    since: Moment | Duration | None
    orphans: bool
    archived: bool | None


def selection(run: "Run", filters: Filters) -> Selection:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    cold_by = run.now if filters.get("cold") else None
    if (within := filters.get("cold_within")) is not None:
        cold_by = later(run.now, within, "cold_within")
    since, project = filters.get("since"), filters.get("project") or None
    return Selection(
        tiers=tuple(choice("tier", name, (*TIERS, "none")) for name in as_tuple(filters.get("tier"))),
        tags=as_tuple(filters.get("tag")),
        paths=tuple(path_pattern(run, text) for text in as_tuple(filters.get("path"))),
        pinned=filters.get("pinned", False),
        cold_by=cold_by,
        project=project,
        within=None if project else run.vault.within,
        since=None if since is None else time_ago(run.now, since, "since"),
        orphans=filters.get("orphans", False),
        archived=filters.get("archived"),
    )


def path_pattern(run: "Run", text: str) -> str:
    """A gitignore pattern, allowing for the `.`, `./daily` and whole paths that a shell teaches."""
    pattern = text.replace(os.sep, "/")
    is_whole = normcase(f"{text}/").startswith(normcase(f"{run.root}/"))
    if is_whole or pattern.partition("/")[0] in (".", "..") or splitdrive(text)[0].endswith(":"):
        path = from_root(run, pattern)
        if path.partition("/")[0] == "..":
            raise UsageError(f"`{text}` is outside the vault.")
        pattern = "*" if path in (".", "./") else f"/{path}"
    if re.search(r"\[|^[#!]", pattern) and os.path.lexists(f"{run.root}/{pattern}"):  # a name: `!Inbox/`, say
        pattern = literal(pattern)
    try:
        matcher((pattern,))
    except ValueError:
        raise UsageError(f"`{text}` is not a path pattern. Write it as in .gitignore: daily/") from None
    return pattern
