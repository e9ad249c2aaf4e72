import json
import os
import shutil
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from ai_memory_cli.core.editors import records as obsidian
from ai_memory_cli.core.editors.settings import MAX_BYTES
from ai_memory_cli.core.local import ledger

from .notes import Notes, ago

OLD = 200


def leaf(file, kind="markdown"):
    return {"type": "leaf", "state": {"type": kind, "state": {"file": file}}}


def workspace(notes, *recent, age=0, tabs=(), at=".obsidian/workspace.json", **more):
    main = {"type": "split", "children": [{"type": "tabs", "children": list(map(leaf, tabs))}]}
    return notes.write(at, json.dumps({"main": main, "lastOpenFiles": recent} | more, indent=2), age)


def old_pages(notes, *names):
    for name in names:
        notes.page(f"{name}.md", f"About {name}.", age=OLD)


def counts(notes):
    return {page.path.removesuffix(".md"): page.access_count for page in notes.vault.list().pages}


def going(notes):
    return sorted(path for path, reason in notes.reasons().items() if reason == "cold")


def on_the_real_clock(notes):
    notes.now = datetime.now(UTC)
    notes.wait(minutes=1)


def run_editor(editor, *files):
    """Visit each file and quit, as a user with no settings would."""
    program = shutil.which({"neovim": "nvim"}.get(editor, editor))
    if not program:
        pytest.skip(f"{editor} is not installed")
    keys = Path(os.environ["HOME"], "keys")
    keys.parent.mkdir(exist_ok=True)
    keys.write_bytes(b":next\n" * (len(files) - 1) + b":qa!\n")
    quiet = ["--headless"] if editor == "neovim" else ["-N", "--not-a-term"]
    command = [program, "-u", "NORC", "-n", *quiet, "-s", keys, *files]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60)


@pytest.mark.parametrize("editor", ["vim", "neovim"])
def test_a_note_opened_in_a_real_vim_is_read_once(notes, tmp_path, editor):
    odd = "café, 会議" if os.name == "nt" else 'café, "会議" \\ ' + "/".join(["long" * 45] * 3)
    old_pages(notes, "read", odd, "unread")
    (private := tmp_path / "private.md").write_bytes(b"Not in the vault.")
    run_editor(editor, notes.root / "read.md", private, notes.root / f"{odd}.md")
    on_the_real_clock(notes)
    assert going(notes) == ["unread.md"]
    assert notes.vault.status().editors == (editor,)
    notes.vault.sync()
    assert "opened_at: " in notes.read("read.md")
    time.sleep(1)
    run_editor(editor, private)
    notes.wait(1)
    assert counts(notes) == {"read": 1, odd: 1, "unread": 0}
    assert not [
        file
        for file in (notes.root / ".mem").rglob("*")
        if file.is_file() and b"private" in file.read_bytes()
    ]


def viminfo(notes, **days):
    lines = (
        f'|4,39,1,0,{int(notes.now.timestamp() - age * 86400)},"{notes.root.as_posix()}/{name}.md"\n'
        for name, age in days.items()
    )
    file = Path(os.environ["HOME"], ".viminfo")
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(lines), encoding="utf-8")


def test_vims_reads_have_vims_times(notes):
    old_pages(notes, "a", "b")
    viminfo(notes, a=60, b=100)
    assert notes.reasons() == {"a.md": "opened", "b.md": "cold"}
    viminfo(notes, a=60, b=1)
    assert counts(notes) == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("name", "editor"), [("workspace", "obsidian"), ("workspace-mobile", "obsidian-mobile")]
)
def test_a_dry_run_sees_obsidians_reads_and_git_stays_clean(notes, name, editor):
    old_pages(notes, "read", "unread")
    notes.write(".gitignore", ".obsidian/\n")
    notes.commit(age=OLD)
    workspace(notes, "photo.png", "read.md", "deleted.md", age=60, at=f".obsidian/{name}.json")
    assert [page["path"] for page in notes.json("sweep", "--dry-run")["trashed"]] == ["unread.md"]
    assert notes.git("status", "--porcelain") == ""
    assert (notes.reasons()["read.md"], notes.vault.status().editors) == ("opened", (editor,))
    notes.vault.sweep()
    assert f"opened_at: {ago(60)}" in notes.read("read.md")


def test_a_list_seen_for_the_first_time_is_as_old_as_its_file(notes):
    old_pages(notes, "a")
    workspace(notes, "a.md", age=150)
    assert going(notes) == ["a.md"]


@pytest.mark.parametrize(
    ("after", "read"),
    [
        ("abc", ""),
        ("cab", "c"),
        ("dabc", "d"),
        ("adbc", "ad"),
        ("bac", "b"),
        ("cba", "bc"),
        ("ac", ""),
        ("dab", "d"),
        ("adc", ""),
    ],
)
def test_only_what_is_new_in_the_list_or_moved_ahead_is_read(notes, after, read):
    old_pages(notes, *"abcd")
    workspace(notes, "a.md", "b.md", "c.md", age=2)
    before = counts(notes)
    notes.vault.sync()
    workspace(notes, *(f"{name}.md" for name in after), age=1)
    assert "".join(sorted(name for name, count in counts(notes).items() if count > before[name])) == read


def test_a_note_that_obsidian_lists_for_having_been_written_is_not_read(notes):
    old_pages(notes, "a", "b")
    workspace(notes, "a.md", "b.md", age=1)
    assert counts(notes) == {"a": 1, "b": 1}
    time.sleep(0.05)  # file times are coarse
    notes.vault.sync()
    os.utime(workspace(notes, "b.md", "a.md"))  # saved just after mem wrote both pages
    on_the_real_clock(notes)
    assert counts(notes) == {"a": 1, "b": 1}


def test_two_clones_do_not_pass_a_read_back_and_forth(notes, tmp_path):
    on_the_real_clock(notes)
    old_pages(notes, "a", "b")
    notes.write(".gitignore", ".obsidian/\n")
    notes.commit(age=OLD)
    other = notes.clone(tmp_path / "other")
    workspace(other, age=1)
    other.vault.sync()
    workspace(notes, "a.md")
    notes.vault.sync()
    notes.commit()
    other.git("checkout", "-q", ".")
    time.sleep(0.02)
    other.git("pull", "-q")
    other.wait(hours=9)
    workspace(other, "b.md", "a.md")  # the pull made `a.md` anew, and hours later `b.md` was read
    assert counts(other) == {"a": 1, "b": 1}


def test_a_committed_list_is_no_new_reading_in_each_fresh_clone(notes, tmp_path):
    old_pages(notes, "a")
    workspace(notes, "a.md", age=150)
    notes.commit(age=150)
    clone = notes.clone(tmp_path / "clone")
    assert (going(clone), counts(clone)) == (["a.md"], {"a": 1})
    clone.vault.sync()
    clone.commit()
    assert counts(clone.clone(tmp_path / "third")) == {"a": 1}


def test_obsidians_vault_may_begin_above_or_below_ours(tmp_path):
    notes = Notes(tmp_path / "all" / "notes")
    old_pages(notes, "a", "b", "work/deep/c", "work/deep/d", "e")
    workspace(notes, "notes/a.md", "b.md", "secret/plan.md", at="../.obsidian/workspace.json")
    workspace(
        notes, "c.md", "../../../b.md", tabs=["d.md"], at="work/deep/.obsidian-phone/workspace-mobile.json"
    )
    assert going(notes) == ["b.md", "e.md"]
    assert not [
        file for file in (notes.root / ".mem/local").glob("*.json*") if b"secret" in file.read_bytes()
    ]


def test_a_name_is_matched_however_its_accents_are_stored(notes):
    old_pages(notes, "cafe\u0301", "the\u0301")
    workspace(notes, "caf\xe9.md", tabs=["th\xe9.md"])
    assert going(notes) == []


def test_a_tab_is_looked_at_once_however_deep_it_lies():
    views = '{"left": ' + '{"type": "markdown", "a": ' * 50 + '{"file": "a.md"}' + "}" * 51
    assert obsidian.obsidian_files(".obsidian")[0].read(views.encode()).bookmarks == ["a.md"]


def test_bookmarks_tabs_favourites_and_stars_hold_until_they_are_gone(notes):
    held = ["mark", "heading", "tab", "window", "side", "pages/My___Kiln", "journals/2025_01_05"]
    old_pages(notes, *held, "outline", "daily/2025-01-06", "pages/commented")
    notes.page("star.md", age=OLD, starred="true")
    notes.page("liked.md", age=OLD, Favorite="true")
    notes.page("unstarred.md", age=OLD, starred="false")
    group = {"type": "group", "items": [{"type": "file", "path": "heading.md", "subpath": "#Top"}]}
    items = [{"type": "file", "path": "mark.md"}, group, {"type": "folder", "path": "daily"}]
    notes.write(".obsidian/bookmarks.json", json.dumps({"items": items}))
    right = {"children": [leaf("outline.md", "outline"), leaf("side.md")]}
    workspace(notes, tabs=["tab.md"], floating={"children": [leaf("window.md")]}, right=right)
    edn = '{:a "]" ;; :favorites ["commented"]\n'
    edn += ' :favorites ["my/kiln" ; "commented"\n "Jan 5th, 2025"] :b ["commented"]}'
    notes.write("logseq/config.edn", edn)
    bookmarked = {
        path.removesuffix(".md") for path, reason in notes.reasons().items() if reason == "bookmarked"
    }
    assert bookmarked == {*held, "star", "liked"}
    assert notes.vault.status().editors == ("logseq", "obsidian")
    notes.write(".obsidian/bookmarks.json", '{"items": []}')
    assert notes.reasons()["mark.md"] == "cold"
    notes.configure("sweep.keep_bookmarked = false")
    assert set(notes.reasons().values()) == {"cold"}


def test_a_bookmarked_folder_holds_its_notes_unless_it_is_one_that_is_meant_to_fade(notes):
    old_pages(notes, "Work/Kiln/a", "Work/Kiln/deep/b", "Work/Kiln 2/c", "Work/Kiln/logs/d", "Inbox/e")
    old_pages(notes, "Journal/2025-01-05", "Journal/index")
    for pattern in ("*", "Work/", "Inbox/", "Work/Kiln/logs/"):
        notes.vault.adopt(pattern)
    items = [{"type": "folder", "path": path} for path in ("Work/Kiln", "Inbox", "Journal", "/", "..")]
    notes.write(".obsidian/bookmarks.json", json.dumps({"items": items}))
    assert going(notes) == ["Inbox/e.md", "Journal/2025-01-05.md", "Work/Kiln 2/c.md", "Work/Kiln/logs/d.md"]


def test_a_template_stays_for_as_long_as_a_setting_names_it(notes):
    old_pages(notes, "Forms/book", "Forms 2/x", "Scripts/film", "day", "own day")
    settings = {
        "templates.json": {"folder": "Forms"},
        "plugins/templater-obsidian/data.json": {"templates_folder": "Scripts/"},
        "daily-notes.json": {"template": "day"},
    }
    notes.vault.sweep()
    for name, said in settings.items():
        notes.write(f".obsidian/{name}", json.dumps(said))
    notes.vault.sweep()
    assert notes.reasons() == dict.fromkeys(("Forms/book.md", "Scripts/film.md", "day.md"), "template")
    notes.write(".obsidian/templates.json", '{"folder": "/"}')
    notes.configure("daily.template = 'own day.md'")
    notes.vault.sweep()
    assert sorted(notes.reasons()) == [
        "Scripts/film.md",
        "day.md",
        "own day.md",
    ]  # Obsidian still uses its own


def test_the_pages_that_logseq_always_shows_are_held(notes):
    old_pages(notes, "pages/Start here", "pages/contents", "pages/other")
    notes.write("logseq/config.edn", '{:default-home {:page "Start here"} :b "other"}')
    assert going(notes) == ["pages/other.md"]


def test_stars_hold_until_obsidian_has_turned_them_into_bookmarks(notes):
    old_pages(notes, "a", "b")
    items = [{"type": "file", "title": "a", "path": "a.md"}, {"type": "search", "query": "b"}]
    notes.write(".obsidian/starred.json", json.dumps({"items": items}))
    assert going(notes) == ["b.md"]
    notes.write(".obsidian/bookmarks.json", '{"items": []}')
    assert going(notes) == ["a.md", "b.md"]


def test_a_trashed_page_returns_when_it_is_bookmarked(notes):
    old_pages(notes, "a", "b")
    notes.vault.sweep()
    notes.write(".obsidian/bookmarks.json", '{"items": [{"type": "file", "path": "a.md"}]}')
    notes.vault.sweep()
    assert (notes.has("a.md"), notes.has("b.md")) == (True, False)


def test_a_first_list_does_not_bring_back_what_was_trashed(notes):
    old_pages(notes, "a")
    notes.vault.sweep()
    notes.wait(1)
    workspace(notes, "a.md")
    notes.vault.sweep()
    assert not notes.has("a.md")


@pytest.mark.parametrize(
    "text", ["", '{"items": [{"pa', "[]", "\0\0\0", "[" * 100_000, " " * MAX_BYTES + "{}"], ids=len
)
def test_a_half_written_file_counts_as_what_it_last_said(notes, text):
    old_pages(notes, "read", "mark")
    notes.write(".obsidian/bookmarks.json", '{"items": [{"path": "mark.md"}]}')
    workspace(notes, "read.md", age=2)
    assert going(notes) == []
    for name in ("bookmarks", "workspace"):
        notes.write(f".obsidian/{name}.json", text, age=1)
    assert going(notes) == []
    workspace(notes, "read.md")
    assert counts(notes) == {"read": 1, "mark": 0}


def test_the_setting_turns_reads_off_and_leaves_bookmarks(notes):
    notes.configure("reads.editors = false")
    old_pages(notes, "a", "b", "c", "tab")
    workspace(notes, "a.md", tabs=["tab.md"])
    viminfo(notes, b=1)
    notes.mem("opened", "c.md")
    assert (going(notes), notes.vault.status().editors) == (["a.md", "b.md", "c.md"], ())


def test_reads_count_where_they_cannot_be_queued(notes):
    old_pages(notes, "a")
    notes.write(".mem/local", "A file stands where the folder should be.")
    workspace(notes, "a.md")
    assert going(notes) == []


def test_opened_finds_the_files_vault_and_says_nothing(notes, tmp_path):
    old_pages(notes, "work/a", "b")
    (tmp_path / "loose.md").write_bytes(b"In no vault.")
    others = ("loose.md", "notes/missing.md", "notes/.mem/config.toml", "notes", "")
    done = notes.mem("opened", "notes/work/a.md", *others, cwd=tmp_path)
    assert done.stdout + done.stderr == ""
    notes.wait(60)
    assert notes.reasons() == {"work/a.md": "opened", "b.md": "cold"}
    assert not (tmp_path / ".mem").exists()


def test_reading_in_an_editor_shows_that_the_vault_is_in_use_as_of_its_own_time(notes):
    notes.write("no-tier.md", "Reference.", age=OLD)
    workspace(notes, "no-tier.md", age=20)
    notes.vault.status()
    assert ledger.uses(str(notes.root)) == [notes.now.timestamp() - 20 * 86400]
