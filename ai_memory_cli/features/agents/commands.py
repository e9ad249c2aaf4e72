"""The commands connect, hook, session and mcp."""

import gc
import signal
import sys
from importlib.util import find_spec

from ...cli import options as opt
from ...cli.call import Call, Group
from ...cli.output import count, say, warn
from ...cli.words import outlook
from ...core.values.errors import MemError
from .clients import AT_PROMPT, CLIENTS, NO_CAPTURE
from .start import run

_CLIENT = opt.argument("CLIENT", "claude, codex, gemini or cursor.", choices=tuple(CLIENTS))


def connect(
    call: Call,
    client: str = _CLIENT,
    no_capture: bool = opt.flag("--no-capture", "Give sessions their memories, but record none."),
    remove: bool = opt.flag("--remove", "Take this vault's server and hooks out."),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Make this vault the memory of a coding agent.

    It adds an MCP server and hooks to your own settings for that client, and keeps all that is there. Each session is then recorded as a page, and the next one is told where it left off.

    mem connect claude --dry-run
    mem connect claude
    """  # noqa: E501
    done = call.report(call.vault.connect(client, capture=not no_capture, remove=remove, dry_run=dry_run))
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
        unasked = ", without asking" if done.client == "gemini" else ""
        say(f"  The agent can search, read and change all of this vault's pages{unasked}.")
    if done.records_to:
        say("  Your prompts, the answers and the names of changed files are recorded in")
        say("  ", (done.records_to, "bold"), ", a page a session. Old ones are archived.")
        say("  Tool output, secrets and text in <private>…</private> are left out.")
        say("  To leave a project out, add its folder to the setting agents.exclude.")
    else:
        say("  No session is recorded.")
    if done.transcripts and done.records_to and hasattr(call.vault, "import_from"):
        bring = call.step(f"import {done.client}-sessions")
        say(f"{title} has kept {count(done.transcripts, 'earlier session')}. To import: ", bring)
    if done.changed and not would:
        say(done.next_step or "")
        say("To undo: ", call.step(f"connect {done.client} --remove"))


def hook(
    call: Call,
    client: str = _CLIENT,
    at_prompt: bool = opt.flag(AT_PROMPT, "Give the memories with the first prompt."),
    no_capture: bool = opt.flag(NO_CAPTURE, "Record nothing."),
) -> None:
    """Take one event from an agent's client, as JSON on stdin. It always exits 0.

    The client runs this once `mem connect` has set it up. At a session's start it prints the project's memories. Other events are added to the session's page.

    mem hook claude --vault ~/notes < event.json
    """  # noqa: E501
    flags = [flag for flag, is_given in ((AT_PROMPT, at_prompt), (NO_CAPTURE, no_capture)) if is_given]
    run(["hook", client, "--vault", call.folder or "", *flags])


def end(
    call: Call,
    name: str = opt.argument("NAME", "As given to `mem new --session`."),
    dry_run: bool = opt.DRY_RUN,
) -> None:
    """Make a session's working pages episodic and unpinned. Their age starts again.

    mem session end billing
    """
    done = call.vault.end_session(name, dry_run=dry_run)
    call.report(done, failed=done.problems)
    now = call.now
    for page in done.pages:
        say((page.path, "bold"), f": {page.tier}. {outlook(page, now)}")
    if done.pages:
        say(f"{'Would end' if done.dry_run else 'Ended'} {done.session}: {count(len(done.pages))}.")
    elif not done.problems:
        others = f" Open sessions: {', '.join(done.open_sessions)}." if done.open_sessions else ""
        say(f"Session {done.session} has no working pages.{others}")


GROUP: Group = ("End a working session.", {"end": end})


def mcp(
    call: Call,
    read_only: bool = opt.flag("--read-only", "Leave out the tools that write."),
) -> None:
    """Serve the vault to an agent over MCP, on stdin and stdout.

    The client starts this: see `mem connect`. Its name is the actor, unless --actor gives another.

    mem mcp --vault ~/notes --read-only
    """
    vault = call.vault
    if not find_spec("mcp"):
        raise MemError("The server needs the `mcp` extra. In mem's own folder, run: pip install '.[mcp]'")
    gc.disable()  # Codex waits only a second for a server, and the SDK's many classes leave no garbage
    from .mcp_server import ToolServer  # an extra

    if sys.stdin.isatty():
        warn(f"Serving {vault.root} to an MCP client on stdin and stdout.")
    vault.cwd = vault.progress = None  # a client starts its servers in any folder, and shows no progress
    # The SDK would wait for stdin to close, and a kill loses nothing.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    vault.stay_fresh()
    server = ToolServer(vault, actor=call.actor, read_only=read_only)
    gc.freeze()
    gc.enable()
    server.run("stdio")
