"""The table of features. To drop one, delete its folder, its tests and its line here.

A feature's `__init__.py` says what it adds. See "Features" in docs/architecture.md.
"""

FEATURES = (
    "agents",
    "backtest",
    "consolidate",
    "eject",
    "importers",
    "schedule",
    "merge",
    "watch",
    "web",
)
