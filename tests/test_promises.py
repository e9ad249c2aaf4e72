"""Random sequences of everything that happens to a vault, against a model of what must hold."""

import os
from contextlib import suppress

import pytest
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from ai_memory_cli.search.embed import ModelError

from .crontabs import private_crontab
from .lifetime.forgetting import Forgetting
from .lifetime.outside import Outside
from .lifetime.pages import Pages
from .lifetime.upkeep import Upkeep
from .test_search_meaning import model  # noqa: F401


class Lifetime(Pages, Forgetting, Upkeep, Outside):
    pass


@pytest.fixture(scope="session")
def has_model(request):
    with suppress(pytest.skip.Exception, ModelError):
        return bool(request.getfixturevalue("model"))
    return False


def test_the_promises_hold_whatever_happens(tmp_path, monkeypatch, has_model):
    table = private_crontab(tmp_path / "bin", monkeypatch)
    monkeypatch.setattr(Lifetime, "crontab", None if os.name == "nt" else table)  # it is a shell script
    monkeypatch.setattr(Lifetime, "has_model", has_model)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    examples = int(os.environ.get("LIFETIMES", 30))
    run_state_machine_as_test(Lifetime, settings=settings(max_examples=examples, stateful_step_count=40))
