"""Every POST. Each takes a JSON object, and gives the message to show."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ...api import Chosen, Problem, UsageError, Vault
from .words import count

_UNDO_DEPTH = 100
_DONE = {"keep": "Kept", "pin": "Pinned", "promote": "Promoted", "trash": "Trashed"}
Given = dict[str, Any]


class Answer(NamedTuple):
    message: str = ""
    undoable: bool = False


def endpoint(action: Callable[[Given], Answer]) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        try:
            given = await request.json()
        except (ValueError, RecursionError):
            given = None
        if not isinstance(given, dict):
            raise UsageError("The request is not a JSON object.")
        return JSONResponse((await run_in_threadpool(action, given))._asdict())

    return answer


class Actions:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._chosen: deque[Chosen] = deque(maxlen=_UNDO_DEPTH)

    def read(self, given: Given) -> Answer:
        self.vault.show(_pages(given)[0])
        return Answer()

    def choose(self, given: Given) -> Answer:
        chosen = self.vault.choose(str(given.get("choice")), *_pages(given))
        if chosen.paths:
            self._chosen.append(chosen)
        return Answer(_told(_DONE[chosen.choice], chosen.paths, chosen.problems), bool(chosen.paths))

    def undo(self, given: Given) -> Answer:
        if not self._chosen:
            return Answer("There is nothing to undo.")
        chosen = self._chosen[-1]
        undone = self.vault.undo(chosen)
        self._chosen.remove(chosen)  # only now: an undo that found the vault locked can be tried again
        return Answer(_told(f"Undid {chosen.choice} for", undone.paths, undone.problems))

    def unpin(self, given: Given) -> Answer:
        done = self.vault.unpin(*_pages(given))
        return Answer(_told("Unpinned", done.changed, done.problems))

    def restore(self, given: Given) -> Answer:
        done = self.vault.restore(*_pages(given))
        return Answer(_told("Restored", [page.path for page in done.restored], done.problems))

    def save_half_life(self, given: Given) -> Answer:
        if type(days := given.get("days")) not in (int, float):
            raise UsageError("`days` is not a number.")
        self.vault.config("decay.half_life_days", days)
        return Answer()


def _pages(given: Given) -> list[str]:
    pages = given.get("pages")
    if not (pages and isinstance(pages, list) and all(isinstance(page, str) for page in pages)):
        raise UsageError("`pages` is not a list of paths.")
    return pages


def _told(verb: str, paths: Sequence[str], problems: Sequence[Problem]) -> str:
    lines = [f"{verb} {paths[0] if len(paths) == 1 else count(len(paths))}."] if paths else []
    lines += map(str, problems[:3])
    if len(problems) > 3:
        lines.append(f"{count(len(problems))} in all were left as they were.")
    return "\n".join(lines) or "Nothing changed."
