"""Arguments and options that several commands take."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import typer

from ..core.disk.scan import scan
from ..core.run.lookup import Filters as Filters
from ..core.values.errors import MemError
from ..core.values.page import TIERS
from ..core.values.paths import TRASH, is_markdown
from ..core.values.settings import MODELS
from ..vault import Vault


def offering(choices: tuple[str, ...]) -> Callable[[], list[str]]:
    """Shell completion from a fixed list. `Vault` checks the value, so that every face refuses alike."""
    return lambda: list(choices)


def _paths(trashed: bool) -> Callable[[typer.Context, str], list[str]]:
    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        with suppress(MemError):
            vault = Vault(ctx.params.get("vault") or ctx.find_root().params.get("vault"))
            paths = filter(is_markdown, scan(vault.root, vault.config()["ignore"]).paths)
            found = (path.removeprefix(TRASH) for path in paths if path.startswith(TRASH) == trashed)
            return sorted(path for path in found if path.startswith(incomplete))
        return []

    return complete


_PAGE = "A path, file name, title or alias."
PageArgument = Annotated[str, typer.Argument(metavar="PAGE", help=_PAGE, autocompletion=_paths(False))]
PagesArgument = Annotated[list[str], typer.Argument(metavar="PAGE", help=_PAGE, autocompletion=_paths(False))]
TrashedArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="PAGE", help="A trashed page's path, name or title.", autocompletion=_paths(True)),
]

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
NoTrack = Annotated[bool, typer.Option("--no-track", help="Do not count this as a read.")]
At = Annotated[str | None, typer.Option(metavar="DATE", help="Preview another day: a date, or +90d.")]
Model = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Preview a model: decay or fsrs.", autocompletion=offering(MODELS)),
]
Tier = Annotated[
    str | None,
    typer.Option(
        "--tier",
        metavar="TIER",
        help="working, episodic, semantic or procedural.",
        autocompletion=offering(TIERS),
    ),
]
Salience = Annotated[float | None, typer.Option(metavar="N", help="How much the page matters, from 0 up.")]

Paths = Annotated[
    bool, typer.Option("--paths", help="Print only paths, from the current folder, one a line.")
]
Null = Annotated[bool, typer.Option("--null", "-0", help="Print only paths, for xargs -0.")]
Limit = Annotated[
    int | None,
    typer.Option("--limit", "-n", metavar="N", help="At most this many.", rich_help_panel="Filters"),
]


def _filter(name: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(name, help=help, metavar=metavar, rich_help_panel="Filters", **more)


def filters(
    tier: Annotated[
        list[str] | None,
        _filter(
            "--tier",
            "Only this tier, or none. Repeat for any of several.",
            "TIER",
            autocompletion=offering((*TIERS, "none")),
        ),
    ] = None,
    tag: Annotated[
        list[str] | None, _filter("--tag", "Only this tag. Repeat for all of several.", "TAG")
    ] = None,
    path: Annotated[
        list[str] | None, _filter("--path", "Only paths that match, as in .gitignore.", "PATTERN")
    ] = None,
    pinned: Annotated[bool, _filter("--pinned", "Only pinned pages.")] = False,
    cold: Annotated[bool, _filter("--cold", "Only cold pages that have a tier and no pin.")] = False,
    cold_within: Annotated[
        str | None, _filter("--cold-within", "Only pages that are cold, or will be within, say, 14d.", "TIME")
    ] = None,
    project: Annotated[
        str | None, _filter("--project", "Only this project's pages, or none.", "NAME")
    ] = None,
    since: Annotated[
        str | None,
        _filter("--since", "Only pages edited (in the trash: trashed) since a date, or 7d ago.", "TIME"),
    ] = None,
    archived: Annotated[
        bool | None, _filter("--archived/--no-archived", "Only pages in the archive, or none of them.")
    ] = None,
    orphans: Annotated[bool, _filter("--orphans", "Only pages that no other links to.")] = False,
) -> None:
    """A command with a parameter `filters` takes these options, and gets them as one dict."""
