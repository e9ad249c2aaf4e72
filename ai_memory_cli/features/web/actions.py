"""Every POST. Each takes a JSON object, and gives the message to show."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from threading import Lock
from typing import Any, NamedTuple
from uuid import uuid4

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ...api import Chosen, NotFoundError, Problem, UsageError, Vault
from ...cli.output import count

_UNDO_DEPTH = 100
_DONE = {"keep": "Kept", "pin": "Pinned", "promote": "Promoted", "trash": "Trashed", "archive": "Archived"}
Given = dict[str, Any]


class Answer(NamedTuple):
    message: str = ""
    undoable: bool = False
    moved: Mapping[str, str] = {}  # new paths by old, so that a page's view can follow it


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
        self._chosen: dict[str, Chosen] = {}  # by the id that the browser gave each, oldest first
        self._turn = Lock()

    def read(self, given: Given) -> Answer:
        self.vault.show(self._exactly(given))
        return Answer()

    def choose(self, given: Given) -> Answer:
        """`seen` has the state that the screen showed for each page. A repeated `id` does nothing."""
        name, seen = str(given.get("id") or uuid4()), given.get("seen", {})
        if not isinstance(seen, dict):
            raise UsageError("`seen` is not an object.")
        with self._turn:
            if not (chosen := self._chosen.get(name)):
                chosen = self.vault.choose(str(given.get("choice")), *_pages(given), seen=seen)
                self._chosen[name] = chosen
            if len(self._chosen) > _UNDO_DEPTH:
                del self._chosen[next(iter(self._chosen))]
        told = _told(_DONE[chosen.choice], chosen.paths, (*chosen.problems, *chosen.notices))
        return Answer(told, bool(chosen.paths), {step.path: step.place for step in chosen.steps})

    def undo(self, given: Given) -> Answer:
        with self._turn:
            chosen = self._chosen.get(name := str(given.get("id")))
            if not (chosen and chosen.paths):
                return Answer("There is nothing to undo.")
            undone = self.vault.undo(chosen)
            self._chosen[name] = chosen._replace(paths=(), steps=())  # kept, so that a repeat is known
        back = set(undone.paths)
        moved = {step.place: step.path for step in chosen.steps if step.path in back}
        return Answer(_told(f"Undid {chosen.choice} for", undone.paths, undone.problems), moved=moved)

    def unpin(self, given: Given) -> Answer:
        done = self.vault.unpin(self._exactly(given))
        return Answer(_told("Unpinned", done.changed, done.problems))

    def restore(self, given: Given) -> Answer:
        done = self.vault.restore(self._exactly(given))
        moved = {page.trash_path: page.path for page in done.restored}
        return Answer(_told("Restored", list(moved.values()), (*done.problems, *done.notices)), moved=moved)

    def save_half_life(self, given: Given) -> Answer:
        if type(days := given.get("days")) not in (int, float):
            raise UsageError("`days` is not a number.")
        self.vault.config("decay.half_life_days", days)
        return Answer()

    def _exactly(self, given: Given) -> str:
        """The one page that was given, which must still be there, or its name might find another."""
        if not os.path.isfile(os.path.join(self.vault.root, path := _pages(given)[0])):
            raise NotFoundError(f"{path} is no longer there.")
        return f"./{path}"


def _pages(given: Given) -> list[str]:
    pages = given.get("pages")
    if not (pages and isinstance(pages, list) and all(isinstance(page, str) for page in pages)):
        raise UsageError("`pages` is not a list of paths.")
    return pages


def _told(verb: str, paths: Sequence[str], remarks: Sequence[Problem | str]) -> str:
    lines = [f"{verb} {paths[0] if len(paths) == 1 else count(len(paths))}."] if paths else []
    lines += map(str, remarks[:3])
    if len(remarks) > 3:
        lines.append(f"And {len(remarks) - 3:,} more.")
    return "\n".join(lines) or "Nothing changed."
