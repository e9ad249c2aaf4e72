"""`git install`, `git uninstall` and `git resolve`."""

from typing import NamedTuple

from ...core.git.repository import Repository
from ...core.run.base import Base
from ...core.run.run import as_mem_error, begin
from ...core.run.write import writing
from ...core.values.errors import Problem
from . import driver_setup
from .driver_setup import uninstall


class DriverInstalled(NamedTuple):
    changed: bool  # False where all was in place already


class DriverRemoved(NamedTuple):
    dry_run: bool
    changed: bool  # False where it was not installed


class Resolved(NamedTuple):
    dry_run: bool
    kept: tuple[str, ...]
    problems: tuple[Problem, ...]  # the conflicts that are left
    operation: str | None  # the merge, rebase or the like that is under way


def git_install(vault: Base) -> DriverInstalled:
    """Make this clone merge the vault's pages with mem's driver. Only files under `.git` change."""
    with as_mem_error(vault):
        repository = Repository.needed(vault.root, "`mem git install`")
        return DriverInstalled(changed=driver_setup.install(repository))


def git_uninstall(vault: Base, *, dry_run: bool = False) -> DriverRemoved:
    """Undo `git_install`. The driver stays for as long as another vault in the clone uses it."""
    repository = Repository.needed(vault.root, "`mem git uninstall`")
    with as_mem_error(vault):
        return DriverRemoved(dry_run=dry_run, changed=uninstall(repository, dry_run=dry_run))


def git_resolve(vault: Base, *, dry_run: bool = False) -> Resolved:
    """Settle the conflicts between trashing or purging a page and changing it, by keeping the page."""
    from .resolve import Resolver  # the other two need no YAML

    repository = Repository.needed(vault.root, "`mem git resolve`")
    with begin(vault) as run, writing(run, dry_run=dry_run) as run:
        kept, problems = Resolver(run, repository).settle_all(dry_run=dry_run)
    return Resolved(
        dry_run=dry_run, kept=tuple(kept), problems=tuple(problems), operation=repository.operation()
    )
