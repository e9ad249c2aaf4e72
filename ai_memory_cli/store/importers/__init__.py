"""Other memory tools' files. Each importer is one module, whose `records(path)` yields what it finds."""

KINDS = ("ai-memory", "engram", "mcp-memory", "mem0", "claude-memory")
