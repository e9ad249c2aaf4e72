"""connect and hook."""

from typing import Annotated

import typer

from ..app.agents.connect import Connected
from ..store.clients.table import CLIENTS
from . import options as opt
from .call import Call
from .hook import run
from .output import say

ClientArgument = Annotated[
    str,
    typer.Argument(
        metavar="CLIENT", help="claude, codex, gemini or cursor.", autocompletion=opt.offering(tuple(CLIENTS))
    ),
]


def connect(
    call: Call,
    client: ClientArgument,
    no_capture: Annotated[
        bool, typer.Option("--no-capture", help="Give sessions their memories, but record none.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take this vault's server and hooks out.")] = False,
    dry_run: opt.DryRun = False,
) -> None:
    """Make this vault the memory of a coding agent.

    It adds an MCP server and hooks to your own settings for that client, and changes nothing else there. Each session is then recorded as a page, and the next one is told where it left off.

    \b
    mem connect claude --dry-run
    mem connect claude
    """  # noqa: E501

    def render(done: Connected) -> None:
        title, would = CLIENTS[done.client].title, done.dry_run
        for path in done.changed:
            say("Would change " if would else "Changed ", (path, "bold"))
        if done.removed:
            gone = f"{title} {'would be' if would else 'is'} disconnected. The pages stay."
            say(gone if done.changed else f"{title} is not connected to this vault.")
            for other in done.other_vaults:
                say(f"It is connected to {other}.")
            return
        state = "would be connected" if would else "is connected"
        say(f"{title} {state if done.changed else 'is already connected'} to {call.vault.root}.")
        for other in done.other_vaults:
            say(f"  That {'would replace' if would else 'replaces'} {other}.")
        say("  Each session starts with the memories of its project, and the global ones.")
        if done.server:
            say("  The agent can search, read and change all of this vault's pages.")
        if done.records_to:
            say("  Your prompts, the answers and the names of changed files are recorded in")
            say("  ", (done.records_to, "bold"), ", a page a session. Those pages fade.")
            say("  Tool output, secrets and text in <private>…</private> are left out.")
        else:
            say("  No session is recorded.")
        if done.changed and not would:
            say(done.next_step or "")
            say("To undo: ", (call.command(f"connect {done.client} --remove"), "cyan"))

    call.report(call.vault.connect(client, capture=not no_capture, remove=remove, dry_run=dry_run), render)


def hook(call: Call, client: ClientArgument) -> None:
    """Take one event from an agent's client, as JSON on stdin. It always exits 0.

    The client runs this once `mem connect` has set it up. At a session's start it prints the project's memories. Other events are added to the session's page.

    \b
    mem hook claude --vault ~/notes < event.json
    """  # noqa: E501
    run(["hook", client, "--vault", call.folder or ""])
