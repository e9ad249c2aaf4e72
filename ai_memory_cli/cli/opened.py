"""opened."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from ..domain.errors import NoVaultError
from ..store.root import nearest_vault
from ..vault import Vault
from .call import Call


def opened(call: Call, files: Annotated[list[str], typer.Argument(metavar="FILE", help="Any file.")]) -> None:
    """Count a file that an editor shows as read. Silent, and fine for a file in no vault.

    \b
    mem opened ~/notes/daily/2026-03-09.md
    """
    counted: list[str] = []
    for file in map(os.path.realpath, files):
        if root := nearest_vault(os.path.dirname(file)) or call.folder or os.environ.get("MEM_VAULT"):
            with suppress(NoVaultError):
                counted += Vault(root, actor=call.actor).opened(file)
    call.report({"opened": counted}, lambda _: None)
