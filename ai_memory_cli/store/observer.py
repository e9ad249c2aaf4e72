"""File events, cut down to one fact: some page may have changed."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from watchdog import events
from watchdog.observers import Observer

from ..domain.errors import MemError
from ..domain.paths import BOARDS, CONFIG, TRASH, is_markdown, is_skipped_folder

# Not opens or closes, or mem's own reading would wake it for ever.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class _Handler(events.FileSystemEventHandler):
    """It only passes word on, because an exception here would end the observer in silence."""

    def __init__(self, root: str, notify: Callable[[], object]) -> None:
        self.root, self.notify = root, notify

    def dispatch(self, event: events.FileSystemEvent) -> None:
        paths = (os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
        if any(self._matters(path, event.is_directory) for path in paths):  # lost events name the root
            self.notify()

    def _matters(self, path: str, is_folder: bool) -> bool:
        path = path[len(self.root) :].replace(os.sep, "/").lstrip("/") + ("/" if is_folder else "")
        *folders, name = path.removeprefix(TRASH).split("/")
        return path == CONFIG or (
            (is_folder or is_markdown(name) or name.endswith(BOARDS))
            and not any(map(is_skipped_folder, folders))
        )


@contextmanager
def observing(root: str, notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify`, from another thread, after each write to a page, a folder or the settings."""
    observer = Observer()
    try:
        observer.schedule(_Handler(root, notify), root, recursive=True, event_filter=_WRITES)
        observer.start()
    except OSError as error:
        raise MemError(
            f"Cannot watch {root}: {error.strerror or error}. On Linux, check the fs.inotify limits."
        ) from None
    try:
        yield
    finally:
        observer.stop()
        observer.join()
