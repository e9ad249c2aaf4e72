"""What every command shares: its common options, its vault, and how it reports."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import typer
from typer.core import TyperCommand
from typer.main import get_command

from ..core.values.errors import Problem
from ..core.values.json_values import to_json
from ..core.values.times import to_datetime
from ..vault import Vault
from . import options, output

T = TypeVar("T")
Group = tuple[str, dict[str, Callable[..., None]]]  # a command with verbs: its help, and their functions


class _NoWordsError(Exception):
    """Ends a command whose result is not to be put into words."""


class Call:
    """One run of a command. A command is a function that takes this first, then its own options."""

    def __init__(self, folder: str | None, actor: str | None, json: bool, quiet: bool) -> None:
        self.folder, self.actor, self.json, self.quiet = folder, actor, json, quiet
        self._remarks: Iterable[Problem | str] = ()
        self._failed = False

    @cached_property
    def vault(self) -> Vault:
        progress = output.show_progress if sys.stderr.isatty() and not self.quiet else None
        return Vault(self.folder, actor=self.actor, cwd=os.getcwd(), progress=progress)

    @property
    def now(self) -> datetime:
        return to_datetime(self.vault.now())

    @property
    def can_ask(self) -> bool:
        return output.has_keyboard() and sys.stderr.isatty() and not self.json

    def confirm(self, question: str) -> None:
        """A no ends the command, with the exit code of the error that prompted the question, if any."""
        output.end_progress()
        if not typer.confirm(question, err=True):
            output.warn("Nothing was changed.")
            raise typer.Exit(getattr(sys.exception(), "exit_code", 1))

    def report(self, result: T, *, failed: object = False) -> T:
        """Hand over the result. The rest of the command puts it into words, but not under --json or -q."""
        output.end_progress()
        self._failed = bool(failed)
        if self.json:
            output.print_json(to_json(result))
        else:
            self._remarks = (*getattr(result, "notices", ()), *getattr(result, "problems", ()))
        if self.json or self.quiet:
            raise _NoWordsError
        return result

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Around each command, and around each result of one that has several.

        After the words, the result's notices and problems go to stderr. If it `failed`, mem exits with 1.
        """
        with suppress(_NoWordsError):
            yield
        remarks, self._remarks = self._remarks, ()
        for remark in remarks:
            output.warn((str(remark), "yellow"))
        if self._failed:
            raise typer.Exit(1)

    def print_paths(self, paths: Iterable[str], *, null: bool) -> None:
        """Pages' paths as they work from the current folder, for a pipe or a picker."""
        root, here = self.vault.root, self.vault.cwd or ""
        inside = here == root or here.startswith(root + os.sep)
        shown, end = output.clean if output.is_terminal() else str, "\0" if null else "\n"
        for path in paths:
            if here != root:
                path = os.path.join(root, path)
                path = os.path.relpath(path, here) if inside else os.path.normpath(path)
            sys.stdout.write(shown(path) + end)

    def command(self, text: str) -> str:
        """A next step to show, that will work from where the user is."""
        return f"mem {text}" + (f" --vault {output.quote(self.folder)}" if self.folder else "")

    def step(self, text: str) -> output.Part:
        """The same, in the colour of a command."""
        return self.command(text), "cyan"


def _hide_types(parameters: list[Any]) -> None:
    """Typer's help would show Python's types: `<bool>` after a flag, and `<list[str]>` after an argument."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
        elif parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda ctx: None


class _PlainValues:
    """Converts one parameter's text and numbers in Typer's place.

    Typer would load pydantic for that, which takes longer than a whole dry run of 1,000 pages. Any other
    type, and any value that does not convert, is still left to Typer.
    """

    def __init__(self, parameter: Any) -> None:
        self._typers_own = parameter.get_runtime_param

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None:
            return None
        declared = param.type_descriptor
        if (kind := declared.item_type) in (str, int, float) and not declared.is_ranged:
            with suppress(ValueError):
                return list(map(kind, value)) if declared.is_variadic else kind(value)
        return self._typers_own().coerce(value, param=param, ctx=ctx)

    def __call__(self) -> "_PlainValues":
        return self


def without_pydantic(parameters: list[Any]) -> None:
    for parameter in parameters:
        parameter.get_runtime_param = _PlainValues(parameter)


class _TextCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """An argument such as "- [ ] milk" is text, and no bundle of options."""
        valued = {name for param in self.params if not getattr(param, "is_flag", True) for name in param.opts}
        pairs = enumerate(pairwise(["", *args]))
        words = {n: b for n, (a, b) in pairs if a not in valued and (b[:1] != "-" or b[:2] in ("-", "- "))}
        if "--" not in args and any(word.startswith("- ") for word in words.values()):
            args = [arg for n, arg in enumerate(args) if n not in words] + ["--", *words.values()]
        without_pydantic(self.get_params(ctx))
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self.get_params(ctx))
        super().format_help(ctx, formatter)


def build_command(name: str, target: Callable[..., None] | Group) -> Any:
    """A Typer command from a function or a group.

    A function whose name starts with an underscore is left out of the help.
    """
    app = typer.Typer(add_completion=False)
    if callable(target):
        app.command(name, cls=_TextCommand)(_with_common_options(target))
    else:
        app.callback(help=target[0])(lambda: None)
        for verb, function in target[1].items():
            app.command(verb, cls=_TextCommand, hidden=function.__name__.startswith("_"))(
                _with_common_options(function)
            )
    command: Any = get_command(app)
    command.name = name
    return command


def _in_panel(panel: str, declared: Callable[..., None]) -> dict[str, inspect.Parameter]:
    """The options that a function declares, under that heading of the help."""
    parameters = dict(inspect.signature(declared).parameters)
    for parameter in parameters.values():
        parameter.default.rich_help_panel = panel
    return parameters


def _with_common_options(function: Callable[..., None]) -> Callable[..., None]:
    own = dict(list(inspect.signature(function).parameters.items())[1:])
    filters = _in_panel("Filters", options.filters) if own.pop("filters", None) else {}
    common = _in_panel("Common options", options.common)

    def command(ctx: typer.Context, vault: str, actor: str, json: bool, quiet: bool, **values: Any) -> None:
        if filters:
            values["filters"] = {name: values.pop(name) for name in filters}
        call = Call(vault or ctx.obj, actor, json, quiet)
        with call.reporting():
            function(call, **values)

    every = (inspect.signature(command).parameters["ctx"], *(own | filters | common).values())
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in every]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    # A command's last paragraph is its examples. After this mark, Typer leaves their lines as they are.
    command.__doc__ = "\n\n\b\n".join((inspect.getdoc(function) or "").rsplit("\n\n", 1))
    return command
