"""Making, reading, listing and changing pages."""

from typing import TYPE_CHECKING

from ..core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.notes as here

    from . import append, commands, create, edit, keys, links, list, show, today, update, write_commands
else:
    here = OnDemand(__name__)

Appended = here.append.Appended
PageAnywhere = here.show.PageAnywhere
Shown = here.show.Shown
Explanation = here.show.Explanation
HoldInfo = here.show.HoldInfo
Point = here.show.Point
BrokenLink = here.links.BrokenLink
Links = here.links.Links
Listing = here.list.Listing
Tag = here.list.Tag
Tags = here.list.Tags
Written = here.create.Written
Excerpt = here.update.Excerpt
Updated = here.update.Updated

SIDE_EFFECTS = here.links.side_effects

COMMANDS = {
    "Every day": {
        "today": here.write_commands.today,
        "new": here.write_commands.new,
        "show": here.commands.show,
        "edit": here.write_commands.edit,
        "list": here.commands.list_pages,
    },
    "Pages": {
        "append": here.write_commands.append,
        "pin": here.commands.pin,
        "unpin": here.commands.unpin,
        "set": here.commands.set_keys,
        "touch": here.commands.touch,
        "opened": here.commands.opened,
        "feedback": here.commands.feedback,
        "links": here.commands.links,
        "tags": here.commands.tags,
    },
}


class Methods:
    new = here.create.new
    today = here.today.today
    append = here.append.append
    text = here.show.text
    show = here.show.show
    explain = here.show.explain
    edit = here.edit.edit
    links = here.links.links
    list = here.list.list_pages
    at_risk = here.list.at_risk
    tags = here.list.tags
    set = here.keys.set_keys
    pin = here.keys.pin
    unpin = here.keys.unpin
    touch = here.keys.touch
    keep = here.keys.keep
    promote = here.keys.promote
    opened = here.edit.opened
    feedback = here.keys.feedback
    read = here.update.read
    update = here.update.update
