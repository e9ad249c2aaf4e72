import os
import shutil
import subprocess
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

from .notes import MEM, NOW, Notes, stamp

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_PERSONAL = ("EDITOR", "VISUAL", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES")
_PERSONAL += (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
)  # they move a client's settings out of home
# Test files, by the start of their names, that cannot be imported without an extra or a part of POSIX.
_NEEDS = {"test_mcp": "mcp", "test_web": "starlette", "test_terminal": "termios"}


def pytest_make_collect_report(collector):
    for start, module in _NEEDS.items():
        if collector.name.startswith(start) and not find_spec(module):
            reason = (str(collector.path), 1, f"there is no {module} module")
            return pytest.CollectReport(collector.nodeid, "skipped", reason, None)
    return None


@pytest.fixture(autouse=True)
def private_machine(tmp_path, monkeypatch):
    """No test sees the developer's vault, cache, editor or git settings, or the real clock."""
    for name in list(os.environ):
        if name.startswith(("MEM_", "GIT_")) or name in _PERSONAL:
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("HOME", "USERPROFILE", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("MEM_NOW", stamp(NOW))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def notes(tmp_path):
    return Notes(tmp_path / "notes")


@pytest.fixture
def unprivileged():
    """Run mem so that file permissions bind it, even where the tests run as root."""
    if os.name == "nt":
        pytest.skip("Windows has no modes that deny reading")
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if drop and not shutil.which("setpriv"):
        pytest.skip("running as root, with no setpriv to give that up")
    return lambda notes, *arguments: subprocess.run(
        [*drop, *MEM, *arguments], cwd=notes.root, env=notes.env(), capture_output=True, encoding="utf-8"
    )
