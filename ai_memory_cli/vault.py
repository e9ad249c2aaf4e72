"""`Vault`: every command as a method."""

from typing import TYPE_CHECKING

from .app.core.base import Base
from .app.on_demand import OnDemand

if TYPE_CHECKING:
    import ai_memory_cli.app.agents.connect
    import ai_memory_cli.app.agents.importing
    import ai_memory_cli.app.agents.remember
    import ai_memory_cli.app.agents.sessions
    import ai_memory_cli.app.backtest.backtest
    import ai_memory_cli.app.backtest.tune
    import ai_memory_cli.app.pages.append
    import ai_memory_cli.app.pages.contents
    import ai_memory_cli.app.pages.edit
    import ai_memory_cli.app.pages.feedback
    import ai_memory_cli.app.pages.keys
    import ai_memory_cli.app.pages.links
    import ai_memory_cli.app.pages.list
    import ai_memory_cli.app.pages.map
    import ai_memory_cli.app.pages.new
    import ai_memory_cli.app.pages.opened
    import ai_memory_cli.app.pages.show
    import ai_memory_cli.app.pages.tags
    import ai_memory_cli.app.pages.today
    import ai_memory_cli.app.pages.update
    import ai_memory_cli.app.search.context
    import ai_memory_cli.app.search.embed
    import ai_memory_cli.app.search.search
    import ai_memory_cli.app.sweep.explain
    import ai_memory_cli.app.sweep.purge
    import ai_memory_cli.app.sweep.status
    import ai_memory_cli.app.sweep.sweep
    import ai_memory_cli.app.sweep.sync
    import ai_memory_cli.app.trash.choose
    import ai_memory_cli.app.trash.forget
    import ai_memory_cli.app.trash.list
    import ai_memory_cli.app.trash.log
    import ai_memory_cli.app.trash.restore
    import ai_memory_cli.app.upkeep.adopt
    import ai_memory_cli.app.upkeep.config
    import ai_memory_cli.app.upkeep.doctor
    import ai_memory_cli.app.upkeep.eject
    import ai_memory_cli.app.upkeep.git
    import ai_memory_cli.app.upkeep.init
    import ai_memory_cli.app.upkeep.reindex
    import ai_memory_cli.app.upkeep.schedule
    import ai_memory_cli.app.upkeep.watch
    import ai_memory_cli.consolidate.consolidate
else:
    ai_memory_cli = OnDemand(__package__)

app = ai_memory_cli.app


class Vault(Base):
    """A folder of markdown pages. Methods return frozen values, raise `MemError`, and print nothing.

    It holds no state between calls, so it is always fresh and can be shared between threads.
    """

    init = app.upkeep.init.init
    config = app.upkeep.config.config
    reindex = app.upkeep.reindex.reindex
    adopt = app.upkeep.adopt.adopt
    eject = app.upkeep.eject.eject
    import_from = app.agents.importing.import_from

    new = app.pages.new.new
    today = app.pages.today.today
    append = app.pages.append.append
    text = app.pages.show.text
    show = app.pages.show.show
    edit = app.pages.edit.edit
    links = app.pages.links.links
    list = app.pages.list.list_pages
    at_risk = app.pages.list.at_risk
    tags = app.pages.tags.tags
    map = app.pages.map.vault_map
    properties = app.pages.contents.properties
    targets = app.pages.contents.targets
    attachment = app.pages.contents.attachment

    set = app.pages.keys.set_keys
    pin = app.pages.keys.pin
    unpin = app.pages.keys.unpin
    touch = app.pages.keys.touch
    opened = app.pages.opened.opened
    keep = app.pages.keys.keep
    promote = app.pages.keys.promote
    feedback = app.pages.feedback.feedback

    sweep = app.sweep.sweep.sweep
    sweep_if_due = app.upkeep.schedule.sweep_if_due
    sync = app.sweep.sync.sync
    explain = app.sweep.explain.explain
    status = app.sweep.status.status

    forget = app.trash.forget.forget
    restore = app.trash.restore.restore
    purge = app.sweep.purge.purge
    trash = app.trash.list.list_trash
    clear_log = app.trash.log.clear_log
    log = app.trash.log.log
    undo = app.trash.choose.undo
    choose = app.trash.choose.choose

    backtest = app.backtest.backtest.backtest
    tune = app.backtest.tune.tune

    search = app.search.search.search
    embed = app.search.embed.embed
    context = app.search.context.context

    git_install = app.upkeep.git.git_install
    git_uninstall = app.upkeep.git.git_uninstall
    git_resolve = app.upkeep.git.git_resolve
    schedule = app.upkeep.schedule.schedule
    watch = app.upkeep.watch.watch
    doctor = app.upkeep.doctor.doctor

    connect = app.agents.connect.connect
    remember = app.agents.remember.remember
    read = app.pages.update.read
    update = app.pages.update.update
    close = app.agents.sessions.close
    end_session = app.agents.sessions.end_session
    consolidate = ai_memory_cli.consolidate.consolidate.consolidate
