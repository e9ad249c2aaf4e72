"""Writing a new page, and never over another."""

import os
import re
from collections.abc import Mapping
from itertools import count
from math import floor
from unicodedata import category

import frontmatter

from ..core.disk import files
from ..core.disk.scan import may_hold_page
from ..core.pages.document import BOM
from ..core.pages.parser import HANDLER
from ..core.pages.read import PageFile, from_text
from ..core.run.lookup import as_on_disk, from_root
from ..core.run.run import Run, Writer, render, reporting
from ..core.scores.events import backfill
from ..core.values.errors import PageError, UsageError, param
from ..core.values.page import Keys, Page
from ..core.values.paths import is_markdown, nfc

# Names that Windows reserves, whatever follows the dot.
_DEVICE = re.compile(r"(?i)(?:^|/)(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³]) *(?:[./]|$)")


def create(run: Writer, path: str | None, theirs: Mapping[str, object], body: str, keys: Keys) -> Page:
    """Write a page with the user's keys (`title` at least) and mem's."""
    path = as_on_disk(run.root, _place(run, path, str(theirs["title"])))
    file = _compose(path, theirs, body)
    defaults, now = run.settings.defaults_for(file.note), floor(run.now)
    tier = keys.tier or defaults.tier or "episodic"
    page = Page(file.note, keys._replace(tier=tier), defaults, now, "`updated_at`")
    page = page.with_keys(
        salience=defaults.salience_for(page.tier) if keys.salience is None else keys.salience,
        pinned=bool(keys.pinned) or tier == "working",
        created_at=now,
        access_count=0,
    )
    if run.settings.model == "fsrs":
        page = backfill(page, run.settings)
    with reporting([], path, alone=True):
        data = render(file, page)
        if not run.dry_run:
            files.create(run.root, path, data)
            run.used(page)
    return page


def _compose(path: str, theirs: Mapping[str, object], body: str) -> PageFile:
    """A page that is not on disk yet. The header comes first, so nothing in the body can set a key."""
    post = frontmatter.Post("", HANDLER)
    post.metadata.update(theirs, tier="episodic")  # so that a pin in the body is not taken for a stray one
    body = body.removeprefix(BOM).replace("\r\n", "\n").strip("\n")
    return from_text(path, f"{frontmatter.dumps(post)}\n" + (f"\n{body}\n" if body else ""))


def _place(run: Run, path: str | None, title: str) -> str:
    """A given file must be free. In a folder, a name is made from the title, numbered if taken."""
    path = from_root(run, path or "")
    if path and not path.endswith("/") and not os.path.isdir(f"{run.root}/{path}"):
        path = path if is_markdown(path) else f"{path}.md"
    else:
        base = f"{path.rstrip('/')}/{slug(title)}" if path not in ("", ".", "./") else slug(title)
        names = (f"{base}.md" if number == 1 else f"{base}-{number}.md" for number in count(1))
        # On every system, since git could not check out `aux.md` on Windows.
        usable = (name for name in names if not _DEVICE.match(name.rpartition("/")[2]))
        path = next(name for name in usable if not os.path.lexists(f"{run.root}/{name}"))
    if os.name == "nt" and (_DEVICE.search(path) or re.search(r'[<>:"|?*]|[^./][. ]+/', path)):
        raise UsageError(f"{param('path')}: Windows does not allow the name {path}.")
    if not may_hold_page(run.root, path, run.settings.ignore):
        raise UsageError(f"{param('path')}: {path} is outside the vault, or in a place that mem skips.")
    if os.path.lexists(f"{run.root}/{path}"):
        raise PageError(path, "exists already; choose another path")
    return path


def slug(title: str) -> str:
    # Marks are kept with letters and digits: many scripts write their vowels with them.
    words = "".join(
        char if category(char)[0] in "LMN" else " " for char in nfc(title).lower().replace("'", "")
    )
    return "-".join(words.split()).encode()[:100].decode(errors="ignore").strip("-") or "page"
