"""Taking out of a clone what `driver_setup` put in."""

import os
from contextlib import suppress

from .driver_setup import attribute_lines, attributes_file
from .repository import Repository, ask, git


def uninstall(repository: Repository, *, dry_run: bool) -> bool:
    """Whether anything had to change. The settings stay while an attribute still names the driver."""
    root, ours = repository.root, attribute_lines(repository.prefix)
    file = attributes_file(root)
    old = []
    with suppress(FileNotFoundError), open(file, "rb") as opened:
        old = opened.readlines()
    kept = [line for line in old if line.rstrip(b"\r\n") not in ours]
    has_driver = ask(root, "config", "--local", "--get-regexp", r"^merge\.mem\.")[0] == 0
    unused = has_driver and not any(b"merge=mem" in line.split() for line in kept)
    if not dry_run:
        if kept and kept != old:
            with open(f"{file}.new", "wb") as new:
                new.writelines(kept)
            os.replace(new.name, os.path.realpath(file))
        elif kept != old:
            os.unlink(file)
        if unused:  # the driver goes last, so that a run which was cut short can be finished
            ask(root, "config", "--local", "--unset", "merge.directoryRenames", "^false$", most=5)
            git(root, "config", "--local", "--remove-section", "merge.mem")
    return unused or kept != old
