"""The real program with a real observer."""

import json
import os
import queue
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest

from ai_memory_cli.core.run.run import begin
from ai_memory_cli.search.index.fulltext import FullText

from .notes import MEM, on_posix


class Watching:
    def __init__(self, notes, *options):
        command = [*MEM, "watch", "--json", *options]
        self.notes, self.lines = notes, queue.SimpleQueue()
        self.process = subprocess.Popen(
            command, cwd=notes.root, env=notes.env(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
        threading.Thread(target=lambda: list(map(self.lines.put, self.process.stdout)), daemon=True).start()

    def next(self):
        return json.loads(self.lines.get(timeout=60))

    def so_far(self):
        """Every update until now. A page written last, and alone in its refresh, marks the end."""
        self.notes.write("end.md", os.urandom(4).hex())
        updates = [self.next()]
        while "end.md" not in changes(updates[-1]):
            updates.append(self.next())
        return [update for update in updates if changes(update).keys() != {"end.md"}]


def changes(update):
    return {change["path"]: change["change"] for change in update["changes"]}


@contextmanager
def watching(notes, *options, stop=signal.SIGTERM):
    watch = Watching(notes, *options)
    try:
        assert watch.next()["event"] == "ready"
        yield watch
        watch.process.send_signal(stop)
        code = 1 if os.name == "nt" else 0  # there SIGTERM is a kill
        assert (watch.process.wait(60), watch.process.stderr.read()) == (code, b"")
    finally:
        watch.process.kill()
        watch.process.wait()


@pytest.mark.parametrize("stop", [pytest.param(signal.SIGINT, marks=on_posix), signal.SIGTERM])
def test_each_kind_of_save_is_one_refresh_and_no_page_is_written(notes, stop):
    file = notes.page("a/x.md", "First.", age=100)
    notes.commit(age=100)
    old = file.read_text()

    def vim():
        file.rename(f"{file}~")
        file.write_text(old + "By vim.\n")
        os.unlink(f"{file}~")

    def rename():
        notes.write("a/.x.tmp", old + "By rename.\n").replace(file)

    with watching(notes, stop=stop) as watch:
        for save, reason in ((vim, "warm"), (rename, "warm"), (lambda: notes.git("checkout", "a"), "cold")):
            save()
            text = file.read_text()
            update = watch.next()
            assert changes(update) == {"a/x.md": "changed"}
            assert update["changes"][0]["page"]["reason"] == reason
            assert watch.so_far() == []
            assert file.read_text() == text


def test_it_indexes_what_changed_so_a_search_has_nothing_left_to_read(notes):
    with watching(notes) as watch:
        notes.page("new/x.md", "Quinces.", age=1)
        assert watch.next()["changes"][0]["page"]["score"] == pytest.approx(0.980198673)
    with begin(notes.vault) as run:
        cache = run.cache.catalogue()
        assert (len(list(cache.records("1"))), FullText(cache).missing()) == (1, [])


def test_a_large_checkout_is_a_few_refreshes(notes):
    notes.commit()
    for number in range(1000):
        notes.page(f"{number % 20}/{number}.md", str(number))
    notes.commit()
    notes.git("checkout", "-q", "HEAD~")
    with watching(notes) as watch:
        notes.git("checkout", "-q", "main")
        updates = watch.so_far()
    assert len({path for update in updates for path in changes(update)} - {"end.md"}) == 1000
    assert len(updates) < 10


def test_it_outlives_bad_pages_and_bad_settings(notes):
    notes.page("x.md")
    with watching(notes) as watch:
        notes.page("bad.md", tier="epsodic")
        assert watch.next()["problems"][0]["line"] == 2
        notes.configure("lambda =")
        assert watch.next()["event"] == "error"
        notes.configure("")
        notes.vault.forget("x")
        assert any(changes(update).get("x.md") == "trashed" for update in watch.so_far())


def test_a_missed_sweep_is_made_up_once(notes):
    notes.page("x.md")
    notes.vault.sweep()
    notes.commit()
    notes.wait(100)
    with watching(notes, "--sweep-every", "1d", "--commit") as watch:
        [report] = [update["sweep"] for update in watch.so_far() if update["sweep"]]
    assert report["commit"]["pages"] == ["x.md"]
    with watching(notes, "--sweep-every", "1d") as watch:
        assert watch.so_far() == []


def test_sweeps_repeat_and_the_brake_holds(notes):
    for number in range(30):
        notes.page(f"{number}.md", age=100)
    before = notes.snapshot()
    with watching(notes, "--sweep-every", "1s") as watch:
        assert ["Stopped" in watch.next()["error"] for _ in range(2)] == [True, True]
    assert notes.snapshot() == before


@pytest.mark.parametrize("options", [["--sweep-every", "0s"], ["--sweep-every", "daily"], ["--commit"]])
def test_wrong_options_are_refused(notes, options):
    assert "--sweep-every" in notes.mem("watch", *options, code=2).stderr
