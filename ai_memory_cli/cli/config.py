"""config and reindex."""

import json
from typing import Annotated, Any

import typer

from ..store.config import KEYS
from .call import Call
from .options import offering
from .output import count, say


def config(
    call: Call,
    key: Annotated[
        str | None, typer.Argument(metavar="KEY", help="Such as decay.lambda.", autocompletion=offering(KEYS))
    ] = None,
    value: Annotated[str | None, typer.Argument(metavar="VALUE", help="The value to set.")] = None,
) -> None:
    """Show or change the settings. The file's comments stay.

    \b
    mem config
    mem config decay.half_life_days 60
    mem config model fsrs
    mem config ignore templates/,archive/
    """

    def render(settings: dict[str, Any]) -> None:
        for name, setting in settings.items():
            if key and value is None:  # bare, for scripts
                say(setting if isinstance(setting, str) else _written(setting))
            elif name == "rules":
                for rule in setting:
                    say(("rule: ", "cyan"), ", ".join(f"{k} = {_written(v)}" for k, v in rule.items()))
            elif setting is not None:
                say((name, "cyan"), f" = {_written(setting)}")

    call.report(call.vault.config(key, value), render)


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def reindex(call: Call) -> None:
    """Throw the cache away and read every page again.

    Every command refreshes the cache by itself, so this is only for doubt.

    \b
    mem reindex
    """
    call.report(call.vault.reindex(), lambda done: say(f"Indexed {count(done.pages)}."))
