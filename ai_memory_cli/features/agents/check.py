"""A connection to an agent's client that no longer works."""

import os
import shutil
from collections.abc import Iterator

from ...core.disk.scan import may_hold_page
from ...core.run.run import Run
from ...core.values.projects import SESSIONS
from ...core.values.times import DAY, iso_day
from ...doctor.finding import Finding
from ...sweep.survey import Survey
from . import spool
from .clients import CLIENTS, Client
from .connection import Connection, mentions
from .settings_file import ClientSettingsError


def check(survey: Survey) -> Iterator[Finding]:
    run = survey.run
    for client in CLIENTS.values():
        yield from _connection(run, client)
    oldest = min((event.at for event in spool.waiting(run.root).values()), default=run.now)
    if run.now - oldest > DAY:
        message = f"an agent's turns have waited since {iso_day(oldest)} to be written to {SESSIONS}"
        yield Finding(
            "agents", None, None, message, "The next hook writes them, if that folder can be written."
        )


def _connection(run: Run, client: Client) -> Iterator[Finding]:

    def finding(message: str, remedy: str, needs_action: bool = True) -> Finding:
        return Finding("agents", None, None, f"{client.title}: {message}", remedy, needs_action=needs_action)

    try:
        connection = Connection(client)
        commands = connection.commands()
    except ClientSettingsError as error:
        if mentions(client, run.root):
            yield finding(
                f"{error.path} cannot be checked: {error.cause}", "Mend that file.", needs_action=False
            )
        return
    own = [command for command in commands if command.vault == run.root]
    events = {command.event for command in own}
    again = f"mem connect {client.name}" + " --no-capture" * (events <= {None, client.start})
    if gone := [command.vault for command in commands if command.vault and not os.path.isdir(command.vault)]:
        remedy = f"`mem connect {client.name}` connects this one; with `--remove` it takes the old one out."
        yield finding(f"it is connected to a vault that is gone, {gone[0]}", remedy, needs_action=False)
    if missing := [command.program for command in own if not shutil.which(command.program)]:
        yield finding(f"it starts mem as {missing[0]}, which is gone", f"`{again}` mends that.")
    elif events - {None} and None not in events:
        yield finding("it has mem's hooks, but not its tools", f"`{again}` adds them.", needs_action=False)
    if events - {None} and connection.hooks_file.values.get("disableAllHooks") is True:
        yield finding(
            "`disableAllHooks` turns mem's hooks off",
            f"Remove it from {connection.hooks_file.path}.",
            needs_action=False,
        )
    if events - {None, client.start} and not may_hold_page(run.root, f"{SESSIONS}a.md", run.settings.ignore):
        remedy = "Take it out of the `ignore` setting, and make it a plain folder."
        yield finding(f"sessions are recorded in {SESSIONS}, which mem skips", remedy)
