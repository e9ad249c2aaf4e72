"""Declaring a command's arguments and options, and those that several commands take."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import typer

from ..core.disk.scan import scan
from ..core.run.lookup import Filters as Filters
from ..core.values.errors import MemError
from ..core.values.page import TIERS
from ..core.values.paths import TRASH, is_markdown
from ..core.values.settings import MODELS
from ..vault import Vault


def flag(names: str, help: str, default: bool | None = False, **more: Any) -> Any:
    return typer.Option(default, *names.split(), help=help, **more)


def option(usage: str, help: str, default: object = None, choices: tuple[str, ...] = (), **more: Any) -> Any:
    """`usage` is as the help shows it: `--since TIME`."""
    *names, metavar = usage.split()
    return typer.Option(default, *names, metavar=metavar, help=help, autocompletion=_offer(choices), **more)


def argument(metavar: str, help: str, default: object = ..., choices: tuple[str, ...] = ()) -> Any:
    return typer.Argument(default, metavar=metavar, help=help, autocompletion=_offer(choices))


def _offer(choices: tuple[str, ...]) -> Callable[[], list[str]] | None:
    """Only for shell completion. `Vault` checks the value, so that every face refuses alike."""
    return (lambda: list(choices)) if choices else None


def _paths(trashed: bool) -> Callable[[typer.Context, str], list[str]]:
    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        with suppress(MemError):
            vault = Vault(ctx.params.get("vault") or ctx.find_root().params.get("vault"))
            paths = filter(is_markdown, scan(vault.root, vault.config()["ignore"]).paths)
            found = (path.removeprefix(TRASH) for path in paths if path.startswith(TRASH) == trashed)
            return sorted(path for path in found if path.startswith(incomplete))
        return []

    return complete


PAGE = typer.Argument(metavar="PAGE", help="A path, file name, title or alias.", autocompletion=_paths(False))
TRASHED_PAGES = typer.Argument(
    None, metavar="PAGE", help="A trashed page's path, name or title.", autocompletion=_paths(True)
)

DRY_RUN = flag("--dry-run", "Show what would happen, and change nothing.")
YES = flag("--yes -y", "Go ahead without asking.")
NO_TRACK = flag("--no-track", "Do not count this as a read.")
AT = option("--at DATE", "Preview another day: a date, or +90d.")
MODEL = option("--model NAME", "Preview a model: decay or fsrs.", choices=MODELS)
TIER = option("--tier TIER", "working, episodic, semantic or procedural.", choices=TIERS)
SALIENCE = option("--salience N", "How much the page matters, from 0 up.")
PATHS = flag("--paths", "Print only paths, from the current folder, one a line.")
NULL = flag("--null -0", "Print only paths, for xargs -0.")
LIMIT = option("--limit -n N", "At most this many.", rich_help_panel="Filters")
VAULT = option("--vault DIR", "The vault. Default: MEM_VAULT, else the nearest one above.")


def common(
    vault: str | None = VAULT,
    actor: str | None = option("--actor NAME", "Who is reading. Default: MEM_ACTOR."),
    json: bool = flag("--json", "Print the result as JSON."),
    quiet: bool = flag("--quiet -q", "Print only failures."),
) -> None:
    """Every command takes these, and gets them in its `Call`."""


def filters(
    tier: list[str] | None = option(
        "--tier TIER", "Only this tier, or none. Repeat for any of several.", choices=(*TIERS, "none")
    ),
    tag: list[str] | None = option("--tag TAG", "Only this tag. Repeat for all of several."),
    path: list[str] | None = option("--path PATTERN", "Only paths that match, as in .gitignore."),
    pinned: bool = flag("--pinned", "Only pinned pages."),
    cold: bool = flag("--cold", "Only cold pages that have a tier and no pin."),
    cold_within: str | None = option(
        "--cold-within TIME", "Only pages that are cold, or will be within, say, 14d."
    ),
    project: str | None = option("--project NAME", "Only this project's pages, or none."),
    since: str | None = option(
        "--since TIME", "Only pages edited (in the trash: trashed) since a date, or 7d ago."
    ),
    archived: bool | None = flag(
        "--archived/--no-archived", "Only pages in the archive, or none of them.", None
    ),
    orphans: bool = flag("--orphans", "Only pages that no other links to."),
) -> None:
    """A command with a parameter `filters` takes these options, and gets them as one dict."""
