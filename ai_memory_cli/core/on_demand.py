"""Loading a module only when something in it is first used. All of them would double a command's start."""

from importlib import import_module
from typing import Any


class OnDemand:
    """A dotted name. One that names a function can be called, or put in a class to serve as a method."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, part: str) -> "OnDemand":
        if part.startswith("_"):  # tools look for such marks on whatever a class holds
            raise AttributeError(part)
        return OnDemand(f"{self._name}.{part}")

    def __get__(self, instance: object, owner: type) -> Any:
        return load(self).__get__(instance, owner)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return load(self)(*arguments, **options)


def load(named: Any) -> Any:
    """The function, class or value that an `OnDemand` names."""
    module, _, name = named._name.rpartition(".")
    return getattr(import_module(module), name)
