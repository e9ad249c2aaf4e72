"""One page's text: read its keys, and splice new values in while every other byte stays."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from itertools import combinations, count, dropwhile
from typing import Any

from ..values.errors import UnreadableError
from ..values.page import MAX_PAGE_BYTES, Keys
from ..values.patterns import pattern
from .foreign import Foreign, find_foreign
from .header import (
    HASH,
    MAX_HEADER_BYTES,
    OURS,
    SHARED,
    SPARE_HASH,
    Header,
    Value,
    line_of,
    locate,
    read_flat,
    refuse_stray_pin,
)
from .parser import HANDLER, KeyValue, NotAMappingError, format_text, format_value, parse_value

BOM = "\ufeff"
ROOM_FOR_KEYS = 4096  # bytes
_DIGEST = pattern("[0-9a-f]{16}")
_LINE_END = pattern(r"\r\n?|\n")
_REST_OF_LINE = pattern(r"[ \t]*(\r\n?|\n)?")
_FIRST_KEY = pattern(r"(?:\A|[\r\n])( *)[^\s#]")
# A header in which each key starts a line. However its values are nested, it is safe to write to.
_USUAL_BLOCK = pattern(
    r"(?:#.*+\n|\r?\n)*+(?=\w)(?:(?:\w[\w -]*+:|[ #]|- |(?=\r?\n))[^\r\n\x85\u2028\u2029\ufeff]*+\r?\n)*+"
)
_USUAL_VALUE = pattern(r""":(?: \w[\w.:+/ -]*+| "[\w -]*+"| \[[\w, -]*+\]|(?:\r?\n *+- \w[\w -]*+)*+)""")
_WRITING_ORDER = sorted(Keys._fields, key=SHARED.__contains__)
_UNSPLICEABLE = "its front matter is not written as `key: value` lines"


class Document:
    """Raises UnreadableError for text that cannot be read with certainty."""

    def __init__(self, text: str) -> None:
        self.text = text.lstrip(BOM)
        self.bom = text[: len(text) - len(self.text)]
        self.header = start, end, _ = locate(self.text)
        self.block = self.text[start:end]
        self._flat = read_flat(self.block)
        # `values` has the text of every key, and `_theirs` the block without mem's keys.
        self.values, self._theirs = self._flat or self._read_yaml()
        is_taken = HASH in self.values and not _is_digest(self.values[HASH])
        self.hash_key = SPARE_HASH if is_taken or SPARE_HASH in self.values else HASH
        self._own = self._parse_own()
        self._old_hash = False  # whether 0.1.0 made the written hash, which then covers keys of mem's
        self.foreign: Foreign | None = None if self.header.body else find_foreign(self.text)
        if self.foreign:
            self.values, self.header = self.foreign.values, self.foreign.header
            self.block = self._theirs = self.text[self.header.start : self.header.end]
        elif not SHARED.keys().isdisjoint(self.values):
            self._claim_shared()
        if not self._own and not self.foreign:
            refuse_stray_pin(self.text, self.header.body)
        self.keys = Keys(**self._own)
        self.digest = self._digest(self._theirs)

    def _read_yaml(self) -> tuple[dict[str, Value], str]:
        try:
            entries = self.entries
        except NotAMappingError:
            self.header, self.block = Header(), ""
            return {}, ""
        except UnreadableError as error:
            line = line_of(self.text, self.header.start) + (error.line or 1) - 1
            raise UnreadableError(str(error), line) from None
        return {key: entry.value for key, entry in entries.items()}, self._without(OURS)

    def _parse_own(self) -> dict[str, Any]:
        own = {}
        for key, value in self.values.items():
            if key in OURS and (key != HASH or key == self.hash_key):
                try:
                    field = HASH if key == SPARE_HASH else key
                    own[field] = parse_value(field, value)
                except ValueError as error:
                    shown = f"`{key}: {value[:40]}`" if type(value) is str else f"`{key}`"
                    line = line_of(self.text, self.header.start + self.entries[key].key_start)
                    raise UnreadableError(f"{shown} {error}", line) from None
        return own

    def _claim_shared(self) -> None:
        """Decide which of the keys in `SHARED` are mem's: those whose values look like mem's.

        But 0.1.0 took them all for the user's, and hashed them with the text. So a key that the page's hash
        covers stays the user's, unless it stands below that hash, which is where mem writes its own.
        """
        alike = {}
        for key in SHARED.keys() & self.values.keys():
            value = self.values[key]
            if (value is None or type(value) is str) and SHARED[key].fullmatch(value or ""):
                with suppress(ValueError):
                    alike[key] = parse_value(key, value)
        choices = (keys for count in range(len(alike), -1, -1) for keys in combinations(sorted(alike), count))
        stamp = self._own.get("content_hash")
        stamped = (keys for keys in choices if stamp and self._digest(self._without_shared(keys)) == stamp)
        unhashed = next(stamped, tuple(alike))
        below = set(dropwhile(self.hash_key.__ne__, self.values))
        claimed = tuple(key for key in alike if key in unhashed or key in below)
        self._own |= {key: alike[key] for key in claimed}
        self._theirs = self._without_shared(claimed)
        if len(claimed) > len(unhashed):
            self._old_hash, self._own["content_hash"] = True, self._digest(self._theirs)

    def _without_shared(self, keys: tuple[str, ...]) -> str:
        if not self._flat:
            return self._without({*OURS, *keys})
        starts = tuple(f"{key}:" for key in keys)  # each has one line, so the parser is spared
        return "".join(line for line in self._theirs.splitlines(True) if not line.lower().startswith(starts))

    def _digest(self, theirs: str) -> str:
        content = f"{theirs}\0{self.body}"
        if "\r" in content:
            content = _LINE_END.sub("\n", content)
        return sha256(content.encode()).hexdigest()[:16]

    @cached_property
    def entries(self) -> dict[str, KeyValue]:
        return HANDLER.load(self.block)

    @property
    def data(self) -> bytes:
        return (self.bom + self.text).encode()

    @property
    def body(self) -> str:
        return self.text[self.header.body :]

    @property
    def body_line(self) -> int:
        """The line of the file on which the body starts."""
        return line_of(self.text, self.header.body)

    @property
    def newline(self) -> str:
        end = self.text.find("\n", max(0, self.header.start - 1))
        return "\r\n" if end > 0 and self.text[end - 1] == "\r" else "\n"

    @property
    def is_written_by_mem(self) -> bool:
        """Each write leaves a hash and `updated_at`. A hash alone that does not fit is another program's."""
        stamp = self.keys.content_hash
        return stamp is not None and (self.keys.updated_at is not None or stamp == self.digest)

    def their_block(self) -> str:
        """The front matter without mem's keys."""
        return self._theirs if self.hash_key == HASH or self.foreign else self._without(self._own_names())

    def their_values(self) -> dict[str, Value]:
        own = self._own_names()
        return {key: value for key, value in self.values.items() if key not in own}

    def _own_names(self) -> Collection[str]:
        """mem's keys, as this header spells them."""
        if self.hash_key == HASH:
            return self._own.keys()
        return [self.hash_key if key == HASH else key for key in self._own]

    def _without(self, keys: Collection[str]) -> str:
        kept, done = [], 0
        for start, end in (self._span(entry) for key, entry in self.entries.items() if key in keys):
            kept.append(self.block[done:start])
            done = end
        return "".join(kept) + self.block[done:]

    def why_unwritable(self) -> str | None:
        """Why `with_keys` would refuse, so that a dry run knows it too."""
        if self.foreign:
            return f"it opens with {self.foreign.kind}"
        if len(self.text) * 4 > MAX_HEADER_BYTES - ROOM_FOR_KEYS and self._is_full():
            return "it is too near the limit of 16 MiB a page, or 256 KiB of front matter"
        if self._flat or not self.block or self._is_usual():
            return None
        gaps = (self.block[entry.key_end : entry.start] for entry in self._own_entries())
        if any("\n" in gap.partition(":")[0] for gap in gaps):
            return _UNSPLICEABLE  # `? key` on one line, and `: value` on the next
        # An unusual header is tried: with each of mem's keys changed, and with each taken out.
        changed = {key: _another(key, old) for key, old in self._own.items()}
        trials = (
            Keys(**changed)._replace(content_hash=self.digest),
            Keys(content_hash=self.digest, updated_at=0.0, created_at=0.0),
            Keys(content_hash=self.digest, trashed_at=0.0),
        )
        return None if all(map(self._spliced, trials)) else _UNSPLICEABLE

    def _is_full(self) -> bool:
        header, body = len(self._theirs.encode()) + ROOM_FOR_KEYS, len(self.body.encode())
        return header > MAX_HEADER_BYTES or header + body > MAX_PAGE_BYTES

    def _own_entries(self) -> list[KeyValue]:
        return [self.entries[key] for key in self._own_names()]

    def _is_usual(self) -> bool:
        block = self.block
        return bool(_USUAL_BLOCK.fullmatch(block)) and all(
            _USUAL_VALUE.fullmatch(block, entry.key_end, entry.end) for entry in self._own_entries()
        )

    def with_keys(self, keys: Keys) -> "Document":
        """The same page with these keys. Only those whose value differs are touched.

        A shared key that is the user's stays as it is.
        """
        taken = [key for key in SHARED if key in self.values and key not in self._own]
        if "superseded_by" in taken and keys.superseded_by:
            raise UnreadableError(
                "it has a `superseded_by` of your own, which mem leaves alone; edit it by hand"
            )
        if (keys := keys._replace(**dict.fromkeys(taken))) == self.keys:
            return self
        if not (why := self.why_unwritable()) and (written := self._spliced(keys)):
            return written
        remedy = "A sweep keeps it, and a rule in .mem/config.toml can pin it"
        raise UnreadableError(f"mem cannot write to this page, because {why or _UNSPLICEABLE}. {remedy}", 1)

    def _spliced(self, keys: Keys) -> "Document | None":
        edits: list[tuple[int, int, str]] = []
        added = ""
        first_key = _FIRST_KEY.search(self.block)
        indent, newline = first_key[1] if first_key else "", self.newline
        hash_key = self.hash_key
        has_foreign_hash = self.keys.content_hash and not self.is_written_by_mem
        if has_foreign_hash and (keys.updated_at or not keys.content_hash):
            hash_key = SPARE_HASH
        for key in _WRITING_ORDER:
            old, new = getattr(self.keys, key), getattr(keys, key)
            if old == new and not (self._old_hash and key == HASH):
                continue
            name = hash_key if key == HASH else key
            if (entry := self.entries[name] if name in self.values else None) is None:
                added += "" if new is None else f"{indent}{name}: {format_value(key, new)}{newline}"
            elif new is None:
                edits.append((*self._span(entry), ""))
            else:
                edits.append(self._replacement(key, entry, new))
        if not edits and not added:
            return self
        block = self.block + added
        for start, end, text in sorted(edits, reverse=True):
            block = block[:start] + text + block[end:]
        if self.header.body:
            text = self.text[: self.header.start] + block + self.text[self.header.end :]
        else:
            text = f"---{newline}{block}---{newline}{self.text}"
        with suppress(UnreadableError):
            if self._differs_only_by(keys, result := Document(self.bom + text), hash_key):
                return result
        return None

    def _differs_only_by(self, keys: Keys, result: "Document", hash_key: str) -> bool:
        """Whether the spliced page has the keys that were asked for, and all else unchanged."""
        digest, found = result.digest, result.keys
        if not keys.content_hash:  # with no hash to tell, a key of the user's may now pass for mem's
            mistaken = {key for key in result._own if getattr(keys, key) is None}
            mistaken &= self.their_values().keys() | ({HASH} if hash_key == SPARE_HASH else set())
            found = found._replace(**dict.fromkeys(mistaken))
            digest = result._digest(result._without(OURS | (result._own.keys() - mistaken)))
        return (digest, found) == (self.digest, keys)

    def _value_end(self, entry: KeyValue) -> int:
        end = entry.end
        while self.block[end - 1] in " \t\r\n":  # a block scalar takes in the line ends after it
            end -= 1
        return end

    def _span(self, entry: KeyValue) -> tuple[int, int]:
        """A key with its value, and its whole line unless a comment shares it."""
        start = entry.key_start
        rest = _REST_OF_LINE.match(self.block, self._value_end(entry))
        assert rest is not None
        while rest[1] and start and self.block[start - 1] == " ":
            start -= 1
        return start, rest.end()

    def _replacement(self, key: str, entry: KeyValue, new: Any) -> tuple[int, int, str]:
        old, key_end, start = entry.value, entry.key_end, entry.start
        end = self._value_end(entry)
        is_dashed_list = type(old) is list and self.block[start] == "-"
        if is_dashed_list and type(new) is tuple and new[: len(old)] == (*old,):
            # A list with one item a line grows by a line, so comments among the items stay.
            indent = self.block[len(self.block[:start].rstrip(" ")) : start]
            line_end = _LINE_END.search(self.block, end)
            assert line_end is not None
            items = "".join(f"{indent}- {format_text(item)}{self.newline}" for item in new[len(old) :])
            return line_end.end(), line_end.end(), items
        if start >= end or is_dashed_list:
            return key_end, end, f": {format_value(key, new)}"
        return start, end, format_value(key, new)


def _is_digest(value: Value) -> bool:
    return type(value) is str and bool(_DIGEST.fullmatch(value))


def _another(key: str, old: Any) -> Any:
    """A valid value for one of mem's keys that differs from its old one."""
    if key == "accessed_by":
        names = old or ()
        return (*names, next(name for n in count(1) if (name := "\x01" * n) not in names))
    samples = {"tier": ("working", "episodic"), "marked_as": ("stale", "wrong"), "pinned": ("true", "false")}
    times = ("2001-01-01T00:00Z", "2002-01-01T00:00Z") if key.endswith("_at") else None
    one, other = samples.get(key) or times or (("a.md", "b.md") if key in SHARED else ("1", "2"))
    return parse_value(key, other if parse_value(key, one) == old else one)
