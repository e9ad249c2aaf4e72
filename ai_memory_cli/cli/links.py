"""links."""

from ..app.pages.links import Links
from . import options as opt
from .call import Call
from .output import Part, quote, table, warn


def links(call: Call, page: opt.PageArgument) -> None:
    """List a page's links: out, back and broken. This is not a read.

    \b
    mem links sourdough
    """

    def render(found: Links) -> None:
        rows: list[tuple[Part, Part]] = [(("out", "green"), path) for path in found.out]
        rows += [(("back", "cyan"), path) for path in found.back]
        rows += [(("file", "blue"), path) for path in found.attachments]
        rows += [(("broken", "red"), link.target) for link in found.broken]
        table((), rows)
        if not rows:
            warn(f"No links to or from {found.path}.")
        for trashed in dict.fromkeys(link.in_trash for link in found.broken if link.in_trash):
            warn("In the trash: ", (call.command(f"restore {quote(trashed)}"), "cyan"))

    call.report(call.vault.links(page), render)
