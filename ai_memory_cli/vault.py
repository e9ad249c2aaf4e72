"""`Vault`: every command as a method."""

from .app.agents import remember, sessions
from .app.backtest import backtest, tune
from .app.core.base import Base
from .app.pages import edit, feedback, keys, links, new, show, tags, update
from .app.pages import list as page_list
from .app.search import context, embed, search
from .app.sweep import explain, purge, status, sweep, sync
from .app.trash import decide, forget, log, restore
from .app.trash import list as trash_list
from .app.upkeep import adopt, doctor, git, schedule, setup, watch
from .consolidate import consolidate


class Vault(Base):
    """A folder of markdown pages. Methods return frozen values, raise `MemError`, and print nothing.

    It holds no state between calls, so it is always fresh and can be shared between threads.
    """

    init = setup.init
    config = setup.config
    reindex = setup.reindex
    adopt = adopt.adopt

    new = new.new
    text = show.text
    show = show.show
    edit = edit.edit
    links = links.links
    list = page_list.list_pages
    at_risk = page_list.at_risk
    tags = tags.tags

    set = keys.set_keys
    pin = keys.pin
    unpin = keys.unpin
    touch = keys.touch
    keep = keys.keep
    promote = keys.promote
    feedback = feedback.feedback

    sweep = sweep.sweep
    sync = sync.sync
    explain = explain.explain
    status = status.status

    forget = forget.forget
    restore = restore.restore
    purge = purge.purge
    trash = trash_list.list_trash
    clear_log = log.clear_log
    log = log.log
    undo = decide.undo
    decide = decide.decide

    backtest = backtest.backtest
    tune = tune.tune

    search = search.search
    embed = embed.embed
    context = context.context

    git_install = git.git_install
    git_resolve = git.git_resolve
    schedule = schedule.schedule
    watch = watch.watch
    doctor = doctor.doctor

    remember = remember.remember
    read = update.read
    update = update.update
    end_session = sessions.end_session
    consolidate = consolidate.consolidate
