import pytest

from .crontabs import needs_cron, private_crontab


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    return private_crontab(tmp_path / "bin", monkeypatch)


def found(notes):
    return [(finding.kind, finding.path, finding.needs_action) for finding in notes.vault.doctor().findings]


def test_a_sound_vault_has_no_findings(notes):
    notes.page("a.md", "[[b]] ![[photo.png]] [site](https://example.com) `[[code]]`")
    notes.page("b.md")
    assert found(notes) == []
    done = notes.mem("doctor", "-q")
    assert done.stdout + done.stderr == ""


def test_notes_have_remedies_and_do_not_fail(notes):
    notes.configure('[[rules]]\nmatch = "dialy/"\ntier = "episodic"\n')
    notes.page("gone.md")
    notes.vault.forget("gone")
    notes.page("links.md", "[[gone]] [[nowhere]]")
    notes.page("pin.md", pinned=True, expires_at="2020-01-01")
    notes.page("soon.md", age=-30)
    before = notes.snapshot()
    assert found(notes) == [
        ("broken-link", "links.md", False),
        ("future-time", "soon.md", False),
        ("idle-rule", ".mem/config.toml", False),
        ("link-into-trash", "links.md", False),
        ("pin-with-expiry", "pin.md", False),
    ]
    printed = notes.mem("doctor").stdout
    assert all(finding["remedy"] in printed for finding in notes.json("doctor")["findings"])
    assert notes.snapshot() == before


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("new.md", "[day](daily/x.md)"),
        ("new.md", "[day](/daily/x.md#Noon)"),
        ("daily/new.md", "[day](x.md)"),
        ("other/new.md", "[day](../daily/x.md)"),
        ("new.canvas", '{"nodes": [{"type": "file", "file": "daily/x.md"}]}'),
    ],
)
def test_a_path_link_written_after_its_page_was_archived(notes, path, text):
    notes.page("daily/x.md")
    notes.write("by name.md", "[[x]] [[daily/x]]")
    notes.vault.choose("archive", "daily/x.md")
    notes.write("right.md", "[day](Archive/daily/x.md)")
    notes.write(path, text)
    assert found(notes) == [("link-into-archive", path, False)]
    assert "Archive/daily/x.md" in notes.mem("doctor").stdout
    notes.vault.restore("daily/x.md")
    assert found(notes) == [("broken-link", "right.md", False)]


def test_an_unreadable_page_and_a_pin_that_misses_need_action(notes):
    notes.configure('[[rules]]\nmatch = "kep/"\npinned = true\n')
    notes.page("keep/x.md", tier="epsodic")
    assert found(notes) == [("idle-rule", ".mem/config.toml", True), ("unreadable", "keep/x.md", True)]
    assert "keep/x.md:2: `tier: epsodic`" in notes.mem("doctor", "-q", code=1).stderr


def test_the_merge_driver_is_needed_once_there_is_a_remote(notes, tmp_path):
    notes.page("x.md")
    notes.commit()
    assert found(notes) == [("merge-driver", None, False)]
    other = notes.clone(tmp_path / "other")
    assert found(other) == [("merge-driver", None, True)]
    other.vault.git_install()
    assert found(other) == []
    other.git("config", "merge.mem.driver", "/gone/python -m driver")
    assert "/gone/python, is gone" in other.mem("doctor", code=1).stdout


@needs_cron
def test_a_schedule_that_has_stopped(notes, table):
    stopped = [("schedule", None, True)]
    notes.vault.schedule(install=True)
    notes.wait(1)
    assert found(notes) == []
    notes.wait(3)
    assert found(notes) == stopped
    notes.vault.sweep()
    assert found(notes) == []
    notes.wait(5)
    assert found(notes) == stopped
    table.write_text(table.read_text().replace("* * *", "* * sun"))
    assert found(notes) == []
    table.write_text("")
    assert found(notes) == stopped
    notes.vault.schedule(remove=True)
    assert found(notes) == []
