"""consolidate."""

from concurrent.futures import ThreadPoolExecutor

import frontmatter
import pytest

from ai_memory_cli import MemError

from .hooks import Session, repository

RELOAD = [
    "Always reload nginx after renewing the certificate, since it keeps the old one in memory.",
    "Reload nginx after renewing a certificate, because it keeps serving the old one.",
    "After renewing the certificate you must reload nginx, which keeps the old one in memory.",
]
OTHERS = [
    "The garlic is up in the far bed of the allotment.",
    "Turn on gzip in nginx for text responses to halve the page weight.",
    "Lunch with the auditors ran long and covered next year's budget.",
    "The chain on the blue bicycle has stretched past its limit.",
    "Both library books about canals go back on Thursday.",
    "The quarterly invoice run finished a little after midnight.",
]
COMMAND = "```sh\nsudo nginx -s reload\n```"
SOURCES = ["log/0.md", "log/1.md", "log/a: [b] #2.md"]


@pytest.fixture
def log(notes):
    for number, (path, lesson) in enumerate(zip(SOURCES, RELOAD, strict=True)):
        notes.page(path, f"{OTHERS[number + 2]}\n\n{lesson}\n\n{COMMAND}", age=number, tags="[ops]")
    for number, text in enumerate(OTHERS[:2]):
        notes.page(f"other/{number}.md", text)
    return notes


def clusters(found):
    return sorted(list(cluster.pages) for cluster in found.clusters)


def test_looking_changes_nothing(log):
    before = log.snapshot()
    found = log.vault.consolidate()
    assert clusters(found) == [SOURCES] and found.mode == "keyword"
    assert COMMAND.split("\n")[1] in log.mem("consolidate", "--write", "--dry-run").stdout
    assert log.snapshot() == before and log.vault.status().queued_reads == 0


def test_a_draft_is_the_sources_own_words_and_keeps_none_of_them_alive(log):
    before = log.snapshot()
    [path] = log.json("consolidate", "--write")["written"]
    assert path == "lessons/after-renewing-the-certificate-you-must-reload-nginx.md"
    assert {name: data for name, data in log.snapshot().items() if name != path} == before
    draft = frontmatter.loads(log.read(path))
    assert (draft["tier"], draft["sources"], draft["tags"]) == ("procedural", SOURCES, ["ops"])
    assert draft.content.startswith(f"{RELOAD[2]}\n\n{COMMAND}") and RELOAD[1] in draft.content
    assert not any(text in draft.content for text in OTHERS)
    log.wait(days=100)
    assert {log.reasons()[source] for source in SOURCES} == {"cold"}


def test_a_lesson_is_drafted_once_whatever_becomes_of_the_draft(log):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: log.vault.consolidate(write=True).written, range(3)))
    [path] = [path for written in runs for path in written]
    log.page("log/3.md", RELOAD[1].replace("because", "as") + " Remember that.")
    (log.root / path).rename(log.root / "mine.md")
    log.vault.set("mine", tier="semantic")
    [cluster] = (found := log.vault.consolidate(write=True)).clusters
    assert (len(cluster.pages), cluster.draft, found.written) == (4, "mine.md", ())
    log.vault.forget("mine")
    assert log.vault.consolidate(write=True).written == ()


def test_an_agent_is_not_told_of_another_projects_draft(log):
    log.page("theirs.md", "Reload it.", project="other@0123abcd", sources="[log/0.md, log/1.md]")
    assert log.vault.consolidate().clusters[0].draft == "theirs.md"
    log.vault.within = ("shop@4567abcd",)
    assert log.vault.consolidate().clusters[0].draft is None


def test_markup_in_a_lesson_stays_text(notes):
    for number in range(3):
        notes.page(f"{number}.md", r"\# Never trust \[a\](b) or \<b\> in pasted ticket text, see [[target]].")
    notes.page("target.md", age=200)
    [path] = notes.vault.consolidate(write=True, path="how").written
    assert path.startswith("how/") and path not in notes.vault.show("target", track=False).backlinks
    assert notes.vault.text(path).startswith("\n" + r"\# Never trust \[a](b) or \<b> in")


def test_drafts_stay_inside_the_vault(log):
    with pytest.raises(MemError, match="outside the vault"):
        log.vault.consolidate(write=True, path="../elsewhere")


def test_other_words_for_the_same_thing_are_no_cluster(notes):
    notes.page("0.md", "Never have coffee late in the day, or you will lie awake all night.")
    notes.page("1.md", "Slept badly again last night because of that evening espresso.")
    notes.page("2.md", "Caffeine after lunch ruins my sleep at night, so I should avoid it.")
    assert notes.vault.consolidate().clusters == ()


def test_statements_that_the_same_pages_repeat_make_one_draft(notes):
    check = "Always check the expiry date with openssl afterwards."
    for number, text in enumerate(RELOAD):
        notes.page(f"{number}.md", f"{text}\n\n{OTHERS[number]}\n\n{check}")
    [cluster] = notes.vault.consolidate().clusters
    assert cluster.body.startswith(f"{RELOAD[2]}\n\n- {check}\n\n")


@pytest.mark.parametrize("cited", ["{}.md", "{}", "{}.md:12", "[[{}]]"])
def test_sessions_are_listed_until_a_page_names_them_in_its_sources(notes, tmp_path, cited):
    shop = repository(tmp_path / "shop")
    for name in ("first", "second"):
        Session(notes, "claude", shop, name).turn(f"The {name} question", RELOAD[0])
        notes.wait(days=1)
    second, first = notes.vault.consolidate().sessions
    assert "first question" in first.title and "2 recorded sessions" in notes.mem("consolidate").stdout
    notes.vault.new("Reload", "Reload it.", sources=[cited.format(first.path.removesuffix(".md"))])
    assert notes.vault.consolidate().sessions == (second,)
    notes.vault.within = ("other@0123abcd",)
    assert notes.vault.consolidate().sessions == ()


def test_a_template_is_no_lesson_and_an_empty_vault_no_error(notes):
    assert notes.mem("consolidate").stdout == "Nothing to consolidate.\n"
    for number, text in enumerate(OTHERS):
        notes.page(f"{number}.md", f"This is the daily log of the platform team.\n\n{text}")
    assert notes.vault.consolidate().clusters == ()


def test_near_duplicates_of_any_tier_and_length(notes):
    long = [f"word{number}" for number in range(2000)]
    notes.page("a.md", " ".join(long))
    notes.page("b.md", " ".join("changed" if n % 40 == 0 else word for n, word in enumerate(long)), tier=None)
    notes.page("half.md", " ".join(long[:800]))
    notes.page("c.md", RELOAD[0], tier="semantic")
    notes.page("d.md", RELOAD[0].replace("since", "as"))
    notes.page("reworded.md", RELOAD[1])
    for stub in ("e.md", "f.md"):
        notes.page(stub, "## Trips\n\n![[Trips.base#Location]]\n\n## Places\n\n![[Map.base#Location]]")
    assert sorted(group.pages for group in notes.vault.consolidate().duplicates) == [
        ("a.md", "b.md"),
        ("c.md", "d.md"),
    ]


def test_much_read_episodic_pages_are_named_and_not_changed(notes):
    for path, tier, count in [("a.md", "episodic", 4), ("b.md", "episodic", 3), ("c.md", "semantic", 9)]:
        notes.page(path, tier=tier, access_count=count)
        notes.vault.show(path)
    before = notes.snapshot()
    assert [page.path for page in notes.vault.consolidate(write=True).promotions] == ["a.md"]
    assert "mem set a.md --tier semantic" in notes.mem("consolidate", "--min-reads", 4).stdout
    assert notes.snapshot() == before
