"""Embedding passages with an ONNX model on this machine, and keeping their vectors.

They are stored a section to a row, a byte to a dimension.
A row belongs to a page's digest, so a counter write, a rename or a move to the trash leaves it in use.
After an edit, passages whose text is the same take their vectors from the page's old rows.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from ...core.cache.database import transaction
from .fulltext import PARTS, FullText, Section
from .models import DamagedModelError, ModelFiles
from .spelling import restore

Vector = NDArray[np.float32]
_MAX_TOKENS = 256
_ENGLISH_TOKENS = 100_000  # a model of many languages has more
_KNOWN = 0.4  # of the longer words. English has twice this share, and its neighbours half
_SCALE = 300  # a unit vector of hundreds of dimensions has next to none beyond 127 / 300
_KEY_BYTES = 8
_BATCH = 128  # passages embedded between two commits: all that an interruption loses
_KEPT_FOR_REUSE = 50_000
_OWN = f"v.digest = s.digest AND v.part = s.id % {PARTS}"
_UNUSED = "digest NOT IN (SELECT digest FROM sections)"
_NOISE = re.compile(r"\]\([^()\s]*+\)|https?://\S+|\S{40,}(?<=[!-~]{40})|[\[\]*`#|]+")
_CODE_LIKE = re.compile(r"\S*\d\S*")  # an id or a date


class _Table(NamedTuple):
    """Every passage's vector."""

    state: object  # of the index that they were read from
    ids: list[int]
    starts: list[int]  # each section's first row
    rows: NDArray[np.int8]


_loaded: _Table | None = None  # kept for a process that lives on


class Embedder:
    """Safe to share between threads."""

    def __init__(self, files: ModelFiles) -> None:
        self.identity = files.identity
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one text a thread is faster than all threads on each text
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
            self._session = onnxruntime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
            self._inputs = [wanted.name for wanted in self._session.get_inputs()]
            self.dimensions = len(self.embed("a"))
        except Exception as error:  # both libraries raise plain ones
            cause = str(error).partition("\n")[0][-160:]
            folder = os.path.dirname(files.tokenizer)
            raise DamagedModelError(
                f"The model in {folder} cannot be run ({cause}). Run `mem embed`, or change search.model."
            ) from error

    def is_gibberish(self, word: str) -> bool:
        """Whether the model can only spell it out, as with an id. It finds all such words alike."""
        pieces = len(self._tokenizer.encode(word, add_special_tokens=False, padding=None))
        return word.isascii() and pieces >= max(3, len(word) / 2.5)

    def can_read(self, text: str) -> bool:
        """An English model has a token for most words of English, and for few of any other language.

        Any other model is taken to have been chosen for the vault's language.
        """
        token = self._tokenizer.token_to_id
        if token("understanding") is None or self._tokenizer.get_vocab_size() > _ENGLISH_TOKENS:
            return True
        words = [word for word in re.findall(r"[^\s!-@\[-`{-~]+", text.lower()) if len(word.encode()) > 3]
        known = sum(token(word) is not None for word in words)
        # Unspaced text is many words in one.
        return known + 1 >= _KNOWN * (1 + sum(max(1, len(word.encode()) // 8) for word in words))

    def embed(self, text: str) -> Vector:
        """A unit vector. One text at a time: a quantised model's result depends on the rest of its batch."""
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        vector: Vector = np.atleast_2d(output).mean(axis=0, dtype=np.float32)
        return vector / np.linalg.norm(vector)


@lru_cache(maxsize=2)
def load_embedder(files: ModelFiles) -> Embedder:
    """Loaded once a process, and again if the files change."""
    return Embedder(files)


def texts_to_embed(section: Section) -> list[str]:
    """One for each passage, under the page's heading, and then one for the properties if they have words."""
    properties = [line for line in section.properties.split("\n") if not _CODE_LIKE.fullmatch(line)]
    texts = [f"{section.heading}\n{section.body[own.start : own.end]}" for own in section.passages()]
    if any(properties):
        texts.append(". ".join(filter(None, properties))[:1000])
    return [" ".join(_NOISE.sub(" ", restore(text)).split()) for text in texts]


class Vectors:
    def __init__(self, index: FullText, embedder: Embedder) -> None:
        self.index, self.db, self.catalogue, self.embedder = index, index.db, index.catalogue, embedder
        if self.catalogue.recall("embedder") != embedder.identity:
            with transaction(self.db):
                self.db.execute("DELETE FROM vectors")
                self.catalogue.remember("embedder", embedder.identity)
                self._changed()

    def _changed(self) -> None:
        self.catalogue.remember("vectors", os.urandom(8))

    def _state(self) -> tuple[object, ...]:
        return self.index.version, self.catalogue.recall("vectors")

    def _pending(self) -> list[int]:
        """The sections that have no vectors, newest pages first."""
        absent = f"NOT EXISTS (SELECT 1 FROM vectors v WHERE {_OWN})"
        return [
            row[0] for row in self.db.execute(f"SELECT id FROM sections s WHERE {absent} ORDER BY id DESC")
        ]

    def update(self, progress: Callable[[int, int], None], *, at_most: int | None = None) -> tuple[int, int]:
        """Embed what is new, or about `at_most` passages. Returns the passages done and the pages left."""
        state = self._state()
        if self.catalogue.recall("embedded") == state:
            return 0, 0
        pending = self._pending()
        known = self._reusable() if pending else {}
        embedded = done = 0
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for batch, new in self._batches(pending, known, at_most or _BATCH):
                known.update(zip(new, pool.map(self._packed, new.values()), strict=True))
                self._store(batch, known)
                embedded, done = embedded + len(new), done + len(batch)
                progress(done, len(pending))
                if at_most and done < len(pending):
                    progress(done, done)
                    return embedded, len({id // PARTS for id in pending[done:]})
                if len(known) > _KEPT_FOR_REUSE * 2:
                    known.clear()
        with transaction(self.db):
            if self.index.version == state[0] == self.catalogue.version:  # no other process wrote
                self.db.execute(f"DELETE FROM vectors WHERE {_UNUSED}")
                self.catalogue.remember("embedded", self._state())
        return embedded, 0

    def _reusable(self) -> dict[bytes, bytes]:
        """The vectors of text that pages had before they were edited."""
        unused = f"SELECT rowid FROM vectors WHERE {_UNUSED}"  # read from the index on digests alone
        size = self.embedder.dimensions
        pairs = (
            (keys[n * _KEY_BYTES : (n + 1) * _KEY_BYTES], data[n * size : (n + 1) * size])
            for keys, data in self.db.execute(f"SELECT keys, data FROM vectors WHERE rowid IN ({unused})")
            for n in range(len(data) // size)
        )
        return dict(islice(pairs, _KEPT_FOR_REUSE))

    def _batches(
        self, ids: Sequence[int], known: dict[bytes, bytes], size: int
    ) -> Iterator[tuple[list[tuple[Section, list[bytes]]], dict[bytes, str]]]:
        """Sections with their passages' keys, and the texts among them that need a vector."""
        batch: list[tuple[Section, list[bytes]]] = []
        new: dict[bytes, str] = {}
        for id in ids:
            for section in self.index.sections([id]):
                texts = texts_to_embed(section)
                keys = [blake2b(text.encode(), digest_size=_KEY_BYTES).digest() for text in texts]
                new.update((key, text) for key, text in zip(keys, texts, strict=True) if key not in known)
                batch.append((section, keys))
            if len(new) >= size or len(batch) >= 4 * size or id == ids[-1]:
                yield batch, new
                batch, new = [], {}

    def _packed(self, text: str) -> bytes:
        return np.clip(np.rint(self.embedder.embed(text) * _SCALE), -127, 127).astype(np.int8).tobytes()

    def _store(self, batch: list[tuple[Section, list[bytes]]], known: dict[bytes, bytes]) -> None:
        """A page that was purged meanwhile must not come back as vectors."""
        insert = (
            "INSERT OR IGNORE INTO vectors SELECT digest, ?, ?, ? FROM sections WHERE id = ? AND digest = ?"
        )
        rows = (
            (
                section.id % PARTS,
                b"".join(keys),
                b"".join([known[key] for key in keys]),
                section.id,
                section.digest,
            )
            for section, keys in batch
        )
        with transaction(self.db):
            if self.catalogue.recall("embedder") == self.embedder.identity:
                self.db.executemany(insert, rows)
                self._changed()

    def _unpacked(self, data: bytes | bytearray) -> NDArray[np.int8]:
        return np.frombuffer(data, np.int8).reshape(-1, self.embedder.dimensions)

    def of(self, section: Section) -> Vector | None:
        """A row for each of `texts_to_embed`, of about unit length. None if it is not embedded yet."""
        query = "SELECT data FROM vectors WHERE digest = ? AND part = ?"
        row = self.db.execute(query, (section.digest, section.id % PARTS)).fetchone()
        return np.divide(self._unpacked(row[0]), _SCALE, dtype=np.float32) if row else None

    def can_read(self, query: str, section: Section, row: int) -> bool:
        """Whether the model knows the language of a query and of one of the section's rows."""
        return self.embedder.can_read(" ".join([query, *texts_to_embed(section)[row : row + 1]]))

    def nearest(self, query: Vector, at_least: float) -> Iterator[int]:
        """The sections with a passage this close to the query, closest first."""
        _, ids, starts, rows = self._table()
        # einsum casts a buffer at a time, so the vectors stay a quarter of the size of floats.
        best = np.maximum.reduceat(np.einsum("ij,j->i", rows, query), np.array(starts, int))
        close = np.flatnonzero(best >= at_least * _SCALE)
        return (ids[number] for number in close[np.argsort(-best[close], kind="stable")])

    def _table(self) -> _Table:
        global _loaded
        if not (table := _loaded) or table.state != self._state():
            ids, starts, rows = [], [], bytearray()
            every = f"SELECT id, data FROM sections s CROSS JOIN vectors v ON {_OWN} WHERE length(data)"
            for id, data in self.db.execute(every):
                ids.append(id)
                starts.append(len(rows) // self.embedder.dimensions)
                rows += data
            table = _loaded = _Table(self._state(), ids, starts, self._unpacked(rows))
        return table
