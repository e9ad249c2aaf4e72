"""A sync tool's conflict copy holds text that nobody has merged yet."""

import re

from ...retention.policy import Hold
from .source import Case, Holds, Source

_CONFLICT_COPY = re.compile(
    r"""\.sync-conflict-\d{8}             # Syncthing
    | \([^()/]{0,99}\bconflict(ed|ing)?\ (copy|version)\b  # Dropbox, Nextcloud, Obsidian Sync
    | \((sf|case\ )?conflict(ed)?(\ \d|\ \S{1,99}@|\))  # Seafile, pCloud, Tresorit
    | \([^()/]{0,99}[ck]onfli[^()/]{0,99}\d{4}-\d\d-\d\d  # the same, in other languages
    | \(\#\ edit\ conflict\ \d{4}         # Proton Drive
    | _conflict-\d{8} | \d{4}_(case)?conflict\b  # ownCloud, Synology Drive
    | \.conflict\d*\.                     # Resilio, rclone, Remotely Save
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_conflict_copy(path: str) -> bool:
    return "onfli" in path.lower() and bool(_CONFLICT_COPY.search(path))


def _find(case: Case) -> Holds:
    hold = Hold("sync-conflict", "its name", firm=True)
    return ((page, hold) for page in case.pages if is_conflict_copy(page.note.path))


SOURCE = Source("sync-conflict", "a sync tool's conflict copy", _find)
