"""Embedding passages with an ONNX model on this machine, and keeping their vectors.

They are stored a section to a row, a byte to a dimension.
A row belongs to a page's digest, so a counter write, a rename or a move to the trash leaves it in use.
After an edit, passages whose text is the same take their vectors from the page's old rows.
"""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from itertools import islice

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from ...core.cache.database import transaction
from .fulltext import PARTS, FullText, Section
from .spelling import restore

Vector = NDArray[np.float32]
_Keyed = list[tuple[Section, list[bytes]]]  # sections, each with the keys of its passages' texts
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


class Embedder:
    """Safe to share between threads."""

    def __init__(self, weights: str, tokenizer: str, identity: str) -> None:
        self.identity = identity  # vectors made under another cannot be compared
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one text a thread is faster than all threads on each text
        options.log_severity_level = 4
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self.dimensions = len(self.embed("a"))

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


def texts_to_embed(section: Section) -> list[str]:
    """One for each passage, under the page's heading, and then one for the properties if they have words."""
    properties = [line for line in section.properties.split("\n") if not _CODE_LIKE.fullmatch(line)]
    texts = [f"{section.heading}\n{section.body[own.start : own.end]}" for own in section.passages()]
    if any(properties):
        texts.append(". ".join(filter(None, properties))[:1000])
    return [" ".join(_NOISE.sub(" ", restore(text)).split()) for text in texts]


class Vectors:
    """The stored vectors of an index. Those of another model are discarded."""

    def __init__(self, index: FullText, embedder: Embedder) -> None:
        self.index, self.db, self.catalogue, self.embedder = index, index.db, index.catalogue, embedder
        if self.catalogue.recall("embedder") != embedder.identity:
            with transaction(self.db):
                self.db.execute("DELETE FROM vectors")
                self.catalogue.remember("embedder", embedder.identity)

    def update(self, progress: Callable[[int, int], None], *, at_most: int = 0) -> tuple[int, int]:
        """Embed what is new, or about `at_most` passages. Returns the passages done and the pages left."""
        version = self.index.version
        absent = f"SELECT id FROM sections s WHERE NOT EXISTS (SELECT 1 FROM vectors v WHERE {_OWN})"
        if not (pending := self.catalogue.column(f"{absent} ORDER BY id DESC")):  # the newest first
            return 0, 0
        known = self._reusable()
        embedded = done = 0
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for batch, new in self._batches(pending, known, at_most or _BATCH):
                made = dict(zip(new, pool.map(self._packed, new.values()), strict=True))
                self._store(batch, ChainMap(made, known))
                embedded, done = embedded + len(new), done + len(batch)
                progress(done, len(pending))
                if at_most and done < len(pending):
                    return embedded, len({id // PARTS for id in pending[done:]})
        with transaction(self.db):
            if self.index.version == version == self.catalogue.version:  # no other process wrote
                self.db.execute(f"DELETE FROM vectors WHERE {_UNUSED}")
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
        self, ids: Sequence[int], known: Mapping[bytes, bytes], size: int
    ) -> Iterator[tuple[_Keyed, dict[bytes, str]]]:
        """Each with those of its texts that need a vector, by their keys."""
        batch: _Keyed = []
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

    def _store(self, batch: _Keyed, known: Mapping[bytes, bytes]) -> None:
        """A page that was purged meanwhile must not come back as vectors."""
        still_there = f"SELECT digest, id % {PARTS}, ?, ? FROM sections WHERE id = ? AND digest = ?"
        with transaction(self.db):
            if self.catalogue.recall("embedder") == self.embedder.identity:
                for section, keys in batch:
                    row = b"".join(keys), b"".join(known[key] for key in keys), section.id, section.digest
                    self.db.execute(f"INSERT OR IGNORE INTO vectors {still_there}", row)

    def _unpacked(self, data: bytes | bytearray) -> NDArray[np.int8]:
        return np.frombuffer(data, np.int8).reshape(-1, self.embedder.dimensions)

    def cosines(self, section: Section, query: Vector) -> list[float]:
        """One for each of its `texts_to_embed`, or none if it is not embedded yet."""
        own = "SELECT data FROM vectors WHERE digest = ? AND part = ?"
        row = self.db.execute(own, (section.digest, section.id % PARTS)).fetchone()
        return (np.divide(self._unpacked(row[0]), _SCALE, dtype=np.float32) @ query).tolist() if row else []

    def can_read(self, query: str, section: Section, row: int) -> bool:
        """Whether the model knows the language of a query and of one of the section's rows."""
        return self.embedder.can_read(" ".join([query, *texts_to_embed(section)[row : row + 1]]))

    def nearest(self, query: Vector, at_least: float) -> Iterator[int]:
        """The sections with a passage this close to the query, closest first."""
        ids, starts, rows = [], [], bytearray()  # `starts` has each section's first row
        every = f"SELECT id, data FROM sections s CROSS JOIN vectors v ON {_OWN} WHERE length(data)"
        for id, data in self.db.execute(every):
            ids.append(id)
            starts.append(len(rows) // self.embedder.dimensions)
            rows += data
        # einsum casts a buffer at a time, so the vectors stay a quarter of the size of floats.
        best = np.maximum.reduceat(np.einsum("ij,j->i", self._unpacked(rows), query), np.array(starts, int))
        close = np.flatnonzero(best >= at_least * _SCALE)
        return (ids[number] for number in close[np.argsort(-best[close], kind="stable")])
