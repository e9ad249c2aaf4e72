"""A purged page that comes back from git is as private as it was. Git keeps no modes, so the log does."""

import os
import sys

from . import files


def mode_of(root: str, place: str) -> int | None:
    """A file's mode, less what its folders deny. Windows has none."""
    if sys.platform == "win32":
        return None
    mode = os.stat(f"{root}/{place}").st_mode & 0o777
    for folder in files.folders_above(place):
        above = os.stat(f"{root}/{folder}").st_mode
        mode &= 0o700 | (above & 0o011) * 0o007  # those who may enter keep what they have
    return mode


def recreate(root: str, path: str, data: bytes, mode: int | None) -> None:
    """Raises FileExistsError rather than overwrite."""
    files.refuse_symlinks(root, path)
    if mode is not None and not mode & 0o077:
        for folder in files.folders_above(path):
            if files.make_folder(f"{root}/{folder}"):
                os.chmod(f"{root}/{folder}", 0o700)
    files.create(root, path, data, mode=mode and mode & 0o777)
