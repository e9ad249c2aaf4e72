"""What mem has without any feature: its commands, the methods of `Vault`, and hooks for the layers below.

A feature's `__init__.py` adds more of each. A module that is named here loads only when it is used.
"""

from typing import TYPE_CHECKING

from .core.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli as here
    import ai_memory_cli.doctor.commands
    import ai_memory_cli.notes.commands
    import ai_memory_cli.review.commands
    import ai_memory_cli.search.commands
    import ai_memory_cli.setup.commands
    import ai_memory_cli.sweep.commands

    from .doctor import doctor
    from .notes import append, create, edit, keys, links, list, show, today, update, write_commands
    from .review import choose, log, report_note, review_commands, status
    from .search import context, embed, search
    from .search.index import fulltext
    from .setup import adopt, config_edit, init
    from .sweep import restore, sweep, trash, trash_commands
else:
    here = OnDemand(__package__)

COMMANDS = {
    "Pages": {
        "today": here.notes.write_commands.today,
        "new": here.notes.write_commands.new,
        "search": here.search.commands.search,
        "show": here.notes.commands.show,
        "edit": here.notes.write_commands.edit,
        "list": here.notes.commands.list_pages,
        "append": here.notes.write_commands.append,
        "pin": here.notes.commands.pin,
        "unpin": here.notes.commands.unpin,
        "set": here.notes.commands.set_keys,
        "touch": here.notes.commands.touch,
        "opened": here.notes.commands.opened,
        "feedback": here.notes.commands.feedback,
        "links": here.notes.commands.links,
        "tags": here.notes.commands.tags,
    },
    "Forgetting": {
        "status": here.review.commands.status,
        "review": here.review.review_commands.review,
        "sweep": here.sweep.commands.sweep,
        "restore": here.sweep.trash_commands.restore,
        "explain": here.review.commands.explain,
        "log": here.review.commands.log,
        "trash": here.sweep.trash_commands.trash,
        "forget": here.sweep.trash_commands.forget,
        "purge": here.sweep.trash_commands.purge,
    },
    "Setting up": {
        "init": here.setup.commands.init,
        "adopt": here.setup.commands.adopt,
        "config": here.setup.commands.config,
        "embed": here.search.commands.embed,
    },
    "Upkeep": {
        "sync": here.sweep.commands.sync,
        "reindex": here.setup.commands.reindex,
        "doctor": here.doctor.commands.doctor,
    },
    "Agents": {"context": here.search.commands.context},
}

AFTER_SWEEP = here.review.report_note.update
LEAVE = here.review.report_note.leave
PIN_ARCHIVE = here.setup.config_edit.pin_archive
SCRUB = here.search.index.fulltext.scrub_index
SIDE_EFFECTS = here.notes.links.side_effects


class Methods:
    new = here.notes.create.new
    today = here.notes.today.today
    append = here.notes.append.append
    text = here.notes.show.text
    show = here.notes.show.show
    explain = here.notes.show.explain
    edit = here.notes.edit.edit
    links = here.notes.links.links
    list = here.notes.list.list_pages
    at_risk = here.notes.list.at_risk
    tags = here.notes.list.tags
    set = here.notes.keys.set_keys
    pin = here.notes.keys.pin
    unpin = here.notes.keys.unpin
    touch = here.notes.keys.touch
    keep = here.notes.keys.keep
    promote = here.notes.keys.promote
    opened = here.notes.edit.opened
    feedback = here.notes.keys.feedback
    read = here.notes.update.read
    update = here.notes.update.update
    search = here.search.search.search
    embed = here.search.embed.embed
    context = here.search.context.context
    status = here.review.status.status
    log = here.review.log.log
    clear_log = here.review.log.clear_log
    choose = here.review.choose.choose
    undo = here.review.choose.undo
    sweep = here.sweep.sweep.sweep
    sync = here.sweep.sweep.sync
    forget = here.sweep.trash.forget
    trash = here.sweep.trash.list_trash
    restore = here.sweep.restore.restore
    purge = here.sweep.trash.purge
    init = here.setup.init.init
    config = here.setup.init.config
    reindex = here.setup.init.reindex
    adopt = here.setup.adopt.adopt
    doctor = here.doctor.doctor.doctor
