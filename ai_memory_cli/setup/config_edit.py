"""Writing `.mem/config.toml`, with its comments kept. Nothing is written unless the result is valid."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Table

from ..core.config import decode, is_blank, keep_copy, parse_settings, read_config, with_archives
from ..core.disk import files
from ..core.editors.settings import COPY_MARK, PLACE_KEYS, EditorSettings
from ..core.local.lock import vault_lock
from ..core.run.base import Base
from ..core.run.lost_settings import check_settings
from ..core.run.run import reporting
from ..core.values.errors import SettingsError
from ..core.values.json_values import set_fields
from ..core.values.paths import CONFIG
from ..core.values.settings import DailySettings, Rule, Settings, archive_pin
from ..search.index.stems import language_name

TEMPLATE = """\
# Settings for mem. Commit this file: every clone then scores pages alike.

model = "decay"                # or "fsrs"
# ignore = ["templates/"]      # gitignore patterns for what is not a page

[decay]
lambda = 0.02                  # how fast pages fade: lambda or half_life_days
sigma = 0.6                    # how much reads add
mu = 0.04                      # fading a day of what reads add
salience_default = 1.0         # twice this for semantic and procedural pages
breadth_weight = 0.0           # extra weight for pages that many actors read
cold_threshold = 0.20          # a page that scores below this is cold
hard_delete_after_days = 180   # time in the trash before a page is purged

[fsrs]
cold_threshold = 0.434         # an unread page goes cold on day 81, as under decay

[sweep]
tiers = ["episodic"]           # the tiers whose cold pages are trashed
keep_linked = true             # keep a cold page that a kept page links to
purge = true                   # false keeps the trash for good
# idle_days = 30               # with no edit or read for this long, nothing is purged

# A page with no tier is left alone. Rules give tiers to whole folders without
# changing a page; `mem adopt` adds one. A later rule wins.
#
# [[rules]]
# match = "daily/"             # also: tag, property
# tier = "episodic"            # also: salience, pinned, half_life_days, keeps_links, when_cold
"""
_RIVALS = {"lambda": "half_life_days", "half_life_days": "lambda"}
_LISTS = ("ignore", "tiers", "parameters", "languages", "exclude")
_RULE = r"(?m)(?:^\n)?^[ \t]*\[\[ *rules *\]\].*\n?((?:(?!\n?[ \t]*\[).*\n?)*+)"

Edit = Callable[[tomlkit.TOMLDocument], str | None]  # changes the document, or gives its new text


def set_key(key: str, value: Any) -> Edit:
    """An edit that sets a dotted key. Text is read as it would be typed in a shell."""
    name, _, leaf = key.rpartition(".")
    if isinstance(value, str) and (name not in ("search", "daily", "archive") or leaf in _LISTS):
        value = _typed(value)
    if leaf in _LISTS and isinstance(value, str):
        items = [item.strip() for item in value.split(",") if item.strip()]
        value = list(map(_typed, items)) if leaf == "parameters" else items

    def edit(document: tomlkit.TOMLDocument) -> None:
        table: Any = document.setdefault(name, tomlkit.table()) if name else document
        rival = table.get(_RIVALS.get(leaf, ""))
        # A new key goes above the comments that end its table, since they are about what comes next.
        lines, closing = table.value.body if isinstance(table, Table) else [], list[Any]()
        while lines and lines[-1][0] is None:
            closing.insert(0, lines.pop())
        table[leaf] = value
        lines += closing
        if name == "daily" and COPY_MARK in (trivia := table.item(leaf).trivia).comment:  # now the user's own
            trivia.comment = trivia.comment_ws = ""
        if rival is not None:  # two ways to say one thing, so the new one takes over the comment
            vars(table.item(leaf).trivia).update(vars(rival.trivia))
            del table[_RIVALS[leaf]]

    return edit


def _typed(text: str) -> Any:
    with suppress(TOMLKitError):
        return tomlkit.loads(f"value = {text}")["value"]
    return text.strip()


def copy_daily(daily: dict[str, str]) -> Edit:
    """An edit that adds the place of the day's note, unless the file gives one."""

    def edit(document: tomlkit.TOMLDocument) -> None:
        if daily and "daily" not in document:
            document["daily"] = daily
            _mark_copies(document, daily)

    return edit


def _mark_copies(document: tomlkit.TOMLDocument, keys: Collection[str]) -> None:
    """Say which daily settings are only the editor's. The table's comment shows that each one is marked."""
    if isinstance(table := document.get("daily"), Table):
        table.comment(table.trivia.comment or "where `mem today` writes")
        items: list[Any] = [table.item(key) for key in keys]
        for item in items:
            item.comment(f"{COPY_MARK} {item.as_string()}")


def add_rule(rule: Rule, comment: str = "") -> Edit:
    def edit(document: tomlkit.TOMLDocument) -> None:
        rules = document.setdefault("rules", tomlkit.aot())
        if not rules or rules[-1] != set_fields(rule):
            rules.append(set_fields(rule))
            if isinstance(rules, AoT):
                rules[-1].trivia.indent = "\n"
                if comment:
                    rules[-1].comment(comment)

    return edit


def pin_archive(root: str, folder: str) -> bool:
    """Add the rule that keeps mem 0.2 out of an archive. False if it is there. Needs the lock."""
    pin = archive_pin(folder)
    if is_missing := pin not in parse_settings(decode(read_config(root) or b"")).rules:
        edit_config(root, add_rule(pin, "only for mem 0.2, which would trash archived pages"))
    return is_missing


def remove_rules(meant: Collection[Rule]) -> Edit:
    """By lines, since tomlkit would take the comments that follow a rule along with it."""

    def edit(document: tomlkit.TOMLDocument) -> str | None:
        rules: Any = document["rules"]
        text, numbers = tomlkit.dumps(document), count()
        places = [place for place, rule in enumerate(parse_settings(text).rules) if rule in meant]

        def kept(rule: re.Match[str]) -> str:
            return re.sub(r"(?m)^[ \t]*[^#\s].*\n?", "", rule[1]) if next(numbers) in places else rule[0]

        if len(re.findall(_RULE, text)) == len(rules):
            return re.sub(_RULE, kept, text)
        for place in reversed(places):  # an inline list
            del rules[place]
        return None

    return edit


def edit_settings(vault: Base, edit: Edit, *, after_loss: bool = False) -> None:
    """Outside any `Run`, so that it can mend settings that no other command will accept."""
    with reporting([], CONFIG, alone=True):
        edit_config(vault.root, edit, dry_run=True)  # so that a bad value does not even make the lock
        with vault_lock(vault.root, vault.lock_timeout):
            if not after_loss:  # `init` is the way to go on without settings that were lost
                check_settings(vault.root)
            edit_config(vault.root, edit)


def edit_config(root: str, edit: Edit, *, dry_run: bool = False) -> Settings:
    """Apply an edit, starting from the commented template where there are no settings. Needs the lock."""
    old = read_config(root)
    text = decode(old or b"")
    text = f"{text.rstrip()}\n{TEMPLATE}".lstrip() if is_blank(old) else text
    try:
        document = tomlkit.loads(text.replace("\r\n", "\n"))
        # 0.2.0 marked no copies. They are told by this file's age, so they are marked before it is saved.
        daily = DailySettings(*map(document.get("daily", {}).get, PLACE_KEYS))
        _mark_copies(document, EditorSettings(root).copied(daily))
        edited = edit(document)
        _mark_copies(document, ())
    except (TOMLKitError, AttributeError, TypeError) as error:
        parse_settings(text)  # names the key or the line, where the file was at fault
        raise SettingsError(f"{CONFIG} cannot be edited: {error}.") from None
    edited = tomlkit.dumps(document) if edited is None else edited
    changed = edited.replace("\n", "\r\n" if "\r\n" in text else "\n")
    settings = parse_settings(changed)
    for typed in settings.search.languages:
        language_name(typed)  # raises for one that search does not know
    if not dry_run:
        data = changed.encode("utf-8-sig" if old and old.startswith(BOM_UTF8) else "utf-8")
        if old is None:
            files.create(root, CONFIG, data)
        elif data != old:
            files.replace(root, CONFIG, old, data)
        keep_copy(root, changed.encode())
    return with_archives(root, settings)
