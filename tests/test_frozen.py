"""Vaults as released versions wrote them, with trash, settings and queued reads. They are never edited."""

import json
import shutil
from pathlib import Path

import pytest

from ai_memory_cli import Vault, to_json
from ai_memory_cli.core.pages.read import read_page

from .notes import NOW

VERSIONS = sorted((Path(__file__).parent / "frozen").glob("*/expected.json"))


def observe(vault):
    return to_json(
        {
            "settings": vault.config(),
            "decay": vault.list(sort="path").pages,
            "fsrs": vault.list(sort="path", model="fsrs").pages,
            "trash": vault.trash().pages,
            "log": vault.log(since="1000d").events,
            "keys": {page.path: read_page(vault.root, page.path).note.keys for page in vault.list().pages},
        }
    )


def assert_holds(found, expected):
    """A later version may add fields, and nothing else."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("frozen", VERSIONS, ids=lambda file: file.parent.name)
def test_a_released_vault_opens_whole(frozen, tmp_path):
    vault = Vault(shutil.copytree(frozen.with_name("vault"), tmp_path / "vault"), clock=lambda: NOW)
    expected = json.loads(frozen.read_text())
    assert_holds(observe(vault), expected)
    synced = vault.sync()
    assert (synced.reads, synced.problems) == (3, ())
    expected.pop("keys", None)  # the reads are in them now
    assert_holds(observe(vault), expected)

    report = vault.sweep()
    assert (report.revived, report.problems) == ((), ())
    for number, page in enumerate(vault.trash().pages):
        assert vault.restore(page.trash_path, to=f"back-{number}").problems == ()
