"""The commands that show pages (show, list, tags, links), and those that change their keys."""

import gc
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from ..cli import options as opt
from ..cli.call import Call
from ..cli.output import Part, clean, console, count, day, is_terminal, quote, say, score, table, warn
from ..cli.words import in_trash, outlook, reason
from ..core.disk.locations import nearest_vault
from ..core.scores.events import FEEDBACK
from ..core.values.errors import NoVaultError
from .info import Changes, PageInfo
from .list import SORTS, Listing
from .show import Shown

_MAX_RENDERED = 200_000  # characters. rich lays markdown out slowly, so longer pages are shown as written
_MANY = 1000  # pages
_NARROW_COLUMNS = 56  # characters of a list's row, before the path and the title


def show(call: Call, page: str = opt.PAGE, no_track: bool = opt.NO_TRACK) -> None:
    """Print a page. This counts as a read, and leaves git clean.

    A pipe gets the page's text alone, without its front matter. A trashed page is shown too.

    mem show daily/2026-09-01
    mem show "Sourdough starter" --no-track
    """
    shown = call.report(call.vault.show(page, track=not no_track))
    remarks = in_trash(call, shown) if shown.trash_path else []
    if shown.backlinks:
        remarks.append([("Linked from: ", "dim"), ", ".join(shown.backlinks)])
    if is_terminal():
        _lay_out(shown)
    else:
        sys.stdout.write(shown.body)
    if remarks and (is_terminal() or shown.body[-1:] not in "\n"):
        warn()
    for line in remarks:
        warn(*line)  # on stderr, so that a pipe gets the text exactly


def _lay_out(page: Shown) -> None:
    from rich.markdown import Markdown

    if not page.body.lstrip().startswith(f"# {page.title}"):
        say((page.title, "bold"))
    tier = "archived" if page.archived else page.tier or "no tier"
    say((" · ".join((page.path, tier, f"score {score(page.score)}", *(f"#{t}" for t in page.tags))), "dim"))
    say()
    text = clean(page.body.replace("\r\n", "\n"), keep="\n\t")
    # rich drops HTML, and turns `&#27;` back into an escape; such pages are shown as written.
    plain = len(text) > _MAX_RENDERED or "<" in text or "&#" in text
    console().print(text.strip("\n") if plain else Markdown(text, hyperlinks=False))


def list_pages(
    call: Call,
    filters: opt.Filters,
    limit: int | None = opt.LIMIT,
    sort: str = opt.option("--sort KEY", f"{', '.join(SORTS)}.", "score", choices=SORTS),
    reverse: bool = opt.flag("--reverse", "Turn the order round."),
    paths: bool = opt.PATHS,
    null: bool = opt.NULL,
    at: str | None = opt.AT,
    model: str | None = opt.MODEL,
) -> None:
    """List pages with their scores and verdicts.

    mem list --cold-within 14d --sort cold
    mem list --tag recipe --paths -0 | xargs -0 mem pin --
    """
    gc.disable()  # every object made from here on is needed to the end
    listing = call.vault.list(limit=limit, sort=sort, reverse=reverse, at=at, model=model, **filters)
    if call.json and len(listing.pages) > _MANY and _print_quickly(listing):
        return
    call.report(listing)
    if paths or null:
        call.print_paths((page.path for page in listing.pages), null=null)
    elif not listing.pages:
        warn("No pages.")
    else:
        _table(listing.pages)


def _print_quickly(listing: Listing) -> bool:
    """The usual JSON without its spaces, in a tenth of the time. orjson refuses text that is not Unicode."""
    import orjson

    try:
        data = orjson.dumps(
            listing, lambda named: named._asdict(), orjson.OPT_UTC_Z | orjson.OPT_OMIT_MICROSECONDS
        )
    except orjson.JSONEncodeError:
        return False
    if not data.isascii():
        data = re.sub(r"[^\0-~]+", lambda found: json.dumps(found[0])[1:-1], data.decode()).encode()
    sys.stdout.buffer.writelines((data, b"\n"))
    return True


def _table(pages: Sequence[PageInfo]) -> None:
    """A terminal that has no room for the titles gets none."""
    head = ("score", "tier", "standing", "goes on", "reads", "page", "title")
    rows = []
    for page in pages:
        standing = score(page.score), page.tier or "-", reason(page.reason), day(page.goes_at, "-")
        rows.append((*standing, str(page.access_count), page.path, page.title))
    width = _NARROW_COLUMNS + max(len(p.path) for p in pages) + max(len(p.title) for p in pages)
    columns = len(head) - (is_terminal() and console().width < width)
    table(head[:columns], (row[:columns] for row in rows), right=(0, 4))
    if is_terminal():
        say((count(len(pages)), "dim"))


def tags(call: Call, filters: opt.Filters, limit: int | None = opt.LIMIT) -> None:
    """List the tags, with how many pages have each.

    mem tags
    mem tags --path daily/ --since 30d
    """
    found = call.report(call.vault.tags(limit=limit, **filters))
    if found.tags:
        table(("pages", "tag"), ((f"{tag.count:,}", tag.tag) for tag in found.tags), right=(0,))
    else:
        warn("No tags.")


def links(call: Call, page: str = opt.PAGE) -> None:
    """List a page's links: out, back and broken. This is not a read.

    mem links sourdough
    """
    found = call.report(call.vault.links(page))
    rows: list[tuple[Part, Part]] = [(("out", "green"), path) for path in found.out]
    rows += [(("back", "cyan"), path) for path in found.back]
    rows += [(("file", "blue"), path) for path in found.attachments]
    rows += [(("broken", "red"), link.target) for link in found.broken]
    table((), rows)
    if not rows:
        warn(f"No links to or from {found.path}.")
    for trashed in dict.fromkeys(link.in_trash for link in found.broken if link.in_trash):
        warn("In the trash: ", call.step(f"restore {quote(trashed)}"))


def _standing(page: PageInfo) -> str:
    return f"{page.tier or 'no tier'}, salience {page.salience:g}"


def _report(call: Call, done: Changes, state: Callable[[PageInfo], str] = _standing) -> None:
    call.report(done, failed=done.problems)
    changed, now = set(done.changed), call.now
    for page in done.pages:
        lead = "No change to " if page.path not in changed else "Would change " if done.dry_run else ""
        say(lead, (page.path, "bold"), f": {state(page)}. {outlook(page, now)}")


def set_keys(
    call: Call,
    pages: list[str] = opt.PAGE,
    tier: str | None = opt.TIER,
    salience: float | None = opt.SALIENCE,
    ttl: str | None = opt.option("--ttl TIME", "Expire after, say, 7d; or none."),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Change the tier, salience or expiry of pages.

    mem set sourdough --tier semantic
    mem set inbox/voucher --ttl 30d
    """
    _report(call, call.vault.set(*pages, tier=tier, salience=salience, ttl=ttl, dry_run=dry_run))


def pin(call: Call, pages: list[str] = opt.PAGE, dry_run: bool = opt.DRY_RUN) -> None:
    """Keep pages, whatever their score or expiry.

    mem pin "Passport renewal"
    """
    _report(call, call.vault.pin(*pages, dry_run=dry_run))


def unpin(call: Call, pages: list[str] = opt.PAGE, dry_run: bool = opt.DRY_RUN) -> None:
    """Let pages decay again, from today. A working page becomes episodic.

    mem unpin "Passport renewal"
    """
    _report(call, call.vault.unpin(*pages, dry_run=dry_run))


def touch(call: Call, pages: list[str] = opt.PAGE, dry_run: bool = opt.DRY_RUN) -> None:
    """Count a read, and write it to the page at once.

    mem touch sourdough --actor kitchen-tablet
    """
    _report(call, call.vault.touch(*pages, dry_run=dry_run), lambda page: count(page.access_count, "read"))


def feedback(
    call: Call,
    page: str = opt.PAGE,
    signal: str = opt.argument("SIGNAL", f"{', '.join(FEEDBACK)}.", choices=FEEDBACK),
) -> None:
    """Say how useful a page was, which moves its salience.

    helpful adds 0.25, up to 2. not-helpful takes 0.25, down to 0.25. stale and wrong set 0.25.

    mem feedback deploy-checklist helpful
    """
    _report(call, call.vault.feedback(page, signal))


def opened(call: Call, files: list[str] = opt.argument("FILE", "Any file.")) -> None:
    """Count a file that an editor shows as read. Silent, and fine for a file in no vault.

    mem opened ~/notes/daily/2026-03-09.md
    """
    counted: list[str] = []
    for file in map(os.path.realpath, files):
        if root := nearest_vault(os.path.dirname(file)) or call.folder or os.environ.get("MEM_VAULT"):
            with suppress(NoVaultError):
                counted += Call(root, call.actor, json=False, quiet=True).vault.opened(file)
    call.report({"opened": counted})
