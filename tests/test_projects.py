"""Which folders are one project, and what a page's `project` means."""

import shutil
import subprocess

import pytest

from ai_memory_cli.core.values.page import is_named, is_visible
from ai_memory_cli.notes.projects import project_of

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="no git")


def git(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def made(folder, origin=None):
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def id_of(folder):
    return project_of(str(folder)).ids[0]


@needs_git
@pytest.mark.parametrize("origin", [None, "git@example.com:acme/shop.git"])
def test_a_repository_its_folders_and_its_worktrees_are_one_project(tmp_path, origin):
    shop = made(tmp_path / "shop", origin)
    (shop / "src").mkdir()
    git(shop, "worktree", "add", tmp_path / "hotfix")
    assert id_of(shop) == id_of(shop / "src") == id_of(tmp_path / "hotfix")
    assert id_of(shop).startswith("shop@")
    assert project_of(str(tmp_path / "hotfix")).top == str(tmp_path / "hotfix")


@needs_git
def test_two_of_the_same_name_stay_apart(tmp_path):
    folders = [made(tmp_path / "a/api"), made(tmp_path / "b/api"), tmp_path / "c/api", tmp_path / "d/api"]
    folders += [made(tmp_path / f"{owner}/api", f"https://example.com/{owner}/api") for owner in "ef"]
    assert len({id_of(folder) for folder in folders}) == 6


@needs_git
def test_clones_are_one_project_however_the_address_is_spelt(tmp_path):
    addresses = [
        "git@example.com:Acme/Shop.git",
        "https://example.com/acme/shop",
        "https://someone:hunter22@example.com/acme/shop.git/",
        "ssh://git@example.com:2222/acme/shop.git",
    ]
    [only] = {id_of(made(tmp_path / f"clone{n}", address)) for n, address in enumerate(addresses)}
    assert only.startswith("shop@")


@needs_git
def test_a_folder_keeps_its_memories_when_it_gains_git_and_then_a_remote(tmp_path):
    (shop := tmp_path / "shop").mkdir()
    first = id_of(shop)
    assert id_of(made(shop)) == first
    git(shop, "remote", "add", "origin", "https://example.com/acme/store")
    assert first in project_of(str(shop)).ids[1:]


@needs_git
def test_a_repository_of_dotfiles_does_not_make_every_folder_one_project(tmp_path, monkeypatch):
    home = made(tmp_path / "home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    assert id_of(home / "thesis") != id_of(home / "taxes")


def test_only_an_agents_project_hides_a_page():
    own = ["shop@0123abcd"]
    assert all(is_visible(project, own) for project in (None, "global", "Kitchen", "billing", own[0]))
    assert not is_visible("shop@ffffffff", own)
    assert is_named("shop@0123abcd", "Shop") and is_named("Kitchen", "kitchen") and is_named(None, "none")
    assert not is_named("shop@0123abcd", "shop@ffffffff") and not is_named(None, "shop")
