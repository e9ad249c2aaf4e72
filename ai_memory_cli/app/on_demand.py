"""Loading a verb's module only when the verb is first used. All of them would double a command's start."""

from importlib import import_module
from typing import Any


class OnDemand:
    """A dotted name. Once it names a function, and is put in a class, it serves as that method."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, part: str) -> "OnDemand":
        if part.startswith("_"):  # tools look for such marks on whatever a class holds
            raise AttributeError(part)
        return OnDemand(f"{self._name}.{part}")

    def __get__(self, instance: object, owner: type) -> Any:
        module, _, function = self._name.rpartition(".")
        return getattr(import_module(module), function).__get__(instance, owner)
