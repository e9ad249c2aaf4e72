"""Every command, by the group that `mem --help` shows it in. One is imported only when it runs."""

# Group → command → "module:name".
GROUPS = {
    "Every day": {
        "today": "today:today",
        "new": "new:new",
        "search": "search:search",
        "show": "show:show",
        "edit": "new:edit",
        "list": "list:list_pages",
        "status": "status:status",
        "review": "review:review",
        "sweep": "sweep:sweep",
        "restore": "trash:restore",
    },
    "Pages": {
        "append": "today:append",
        "pin": "keys:pin",
        "unpin": "keys:unpin",
        "set": "keys:set_keys",
        "touch": "keys:touch",
        "opened": "opened:opened",
        "feedback": "keys:feedback",
        "links": "links:links",
        "tags": "list:tags",
    },
    "Forgetting": {
        "explain": "explain:explain",
        "web": "web:web",
        "log": "log:log",
        "trash": "trash:trash",
        "forget": "trash:forget",
        "purge": "trash:purge",
        "backtest": "backtest:backtest",
        "tune": "backtest:tune",
    },
    "Setting up": {
        "init": "init:init",
        "adopt": "adopt:adopt",
        "config": "config:config",
        "schedule": "schedule:schedule",
        "git": "git:GROUP",
        "embed": "search:embed",
        "import": "importing:import_from",
        "eject": "eject:eject",
    },
    "Upkeep": {
        "doctor": "doctor:doctor",
        "sync": "sweep:sync",
        "watch": "watch:watch",
        "reindex": "config:reindex",
    },
    "Agents": {
        "connect": "connect:connect",
        "context": "context:context",
        "session": "session:GROUP",
        "consolidate": "consolidate:consolidate",
        "mcp": "mcp:mcp",
        "hook": "connect:hook",
    },
}
COMMANDS = {name: target for commands in GROUPS.values() for name, target in commands.items()}
