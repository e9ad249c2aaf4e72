"""Word from any editor that a page was opened."""

import os
from contextlib import suppress

from ..core.editors.look import Opening, path_in
from ..core.run import reads as editors
from ..core.run.base import Base
from ..core.run.run import begin
from ..core.values.errors import MemError


def opened(vault: Base, *files: str | os.PathLike[str]) -> tuple[str, ...]:
    """Count these files as opened, and give the paths of those that count. Any other file is no error."""
    with begin(vault) as run:
        paths = (path_in(run.root, os.path.join(run.cwd or run.root, file)) for file in files)
        reads, uses = editors.to_reads(
            vault, run.settings, [Opening(path, run.now) for path in paths if path]
        )
        with suppress(OSError, MemError):  # a read-only vault is no reason to fail
            editors.record(vault, reads, uses)
            return tuple(read.path for read in reads)
    return ()
