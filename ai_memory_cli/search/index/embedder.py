"""A sentence-embedding model in ONNX form, run on this machine."""

import os
import re
from functools import lru_cache

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from .models import DamagedModelError, ModelFiles

Vector = NDArray[np.float32]
_MAX_TOKENS = 256
_ENGLISH_TOKENS = 100_000  # a model of many languages has more
_KNOWN = 0.4  # of the longer words. English has twice this share, and its neighbours half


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
