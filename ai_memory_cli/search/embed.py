"""Setting up search by meaning. Fetching its model is the only use that mem makes of the network."""

import json
import os
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from ..core.cache.database import cache_file
from ..core.run.base import Base
from ..core.run.run import Run, begin
from ..core.run.view import View, query
from ..core.values.errors import MemError
from ..core.values.settings import SearchSettings
from .index.fulltext import FullText, full_text

if TYPE_CHECKING:
    from .index.vectors import Embedder, Vectors

_EXTRA = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_INSTALL = "`pip install '.[semantic]'` in mem's source folder"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MUST_HOLD = f"must hold {_TOKENIZER} and model.onnx or onnx/model.onnx"


class ModelError(MemError):
    code = "model"


class DamagedModelError(ModelError):
    """Its files are there, and cannot be run."""


class Embedded(NamedTuple):
    model: str
    pages: int  # in the vault and its trash
    embedded: int  # passages that were new


class ModelFiles(NamedTuple):
    weights: str
    tokenizer: str

    def embedder(self) -> "Embedder":
        """Loaded once a process, and again if the files change."""
        stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, self)]
        return _load(self, identity=f"{self.weights} {stamps}")


def embed(vault: Base) -> Embedded:
    """Download the model if need be, and embed what is new. An interrupted run loses next to nothing."""
    if not all(map(find_spec, _EXTRA)):
        raise ModelError(f"Search by meaning is an extra. Run {_INSTALL}.")
    with begin(vault) as run:
        settings, view = run.settings.search, View(run)
        files = fetch(run.root, settings)
        try:
            files.embedder()
        except DamagedModelError:
            files = fetch(run.root, settings, again=True)
            files.embedder()
        os.makedirs(os.path.dirname(_record(run)), mode=0o700, exist_ok=True)
        with open(_record(run), "w", encoding="utf-8") as record:
            json.dump([[settings.model, settings.revision], *files], record)
        return Embedded(model=settings.model, embedded=all_vectors(view), pages=len(view.scan.paths))


def _record(run: Run) -> str:
    """The file that says where the model is. It is beside the index, so that it outlasts a rebuild."""
    return f"{cache_file(run.root)}.model"


def vectors_of(run: Run, index: FullText) -> "Vectors":
    """By the model that `mem embed` set up, with no network. If there is none, ModelError says what to do."""
    if not all(map(find_spec, _EXTRA)):
        raise ModelError(f"To search by meaning too, run {_INSTALL}, then `mem embed`.")
    settings, embedder = run.settings.search, None
    with suppress(OSError, ValueError, TypeError), open(_record(run), "rb") as record:
        named, *paths = json.load(record)
        if named == [settings.model, settings.revision]:
            embedder = ModelFiles(*paths).embedder()
    if not embedder:
        raise ModelError("To search by meaning too, run `mem embed`.")
    from .index.vectors import Vectors  # numpy is in the extra

    return Vectors(index, embedder)


@query
def all_vectors(view: View) -> int:
    """Give every page its vectors. Returns how many passages had to be embedded."""
    return vectors_of(view.run, full_text(view)).update(partial(view.run.progress, "Embedding"))[0]


@lru_cache(maxsize=2)
def _load(files: ModelFiles, identity: str) -> "Embedder":
    from .index.vectors import Embedder  # numpy is in the extra

    try:
        return Embedder(*files, identity)
    except Exception as error:  # both of its libraries raise plain ones
        cause, folder = str(error).partition("\n")[0][-160:], os.path.dirname(files.tokenizer)
        raise DamagedModelError(
            f"The model in {folder} cannot be run ({cause}). Run `mem embed`, or change search.model."
        ) from error


def fetch(root: str, settings: SearchSettings, *, again: bool = False) -> ModelFiles:
    """From the folder that the settings name, or else from the hub. `again` replaces a damaged copy."""
    folder = os.path.normpath(os.path.join(root, os.path.expanduser(settings.model)))
    if not os.path.isdir(folder) and not settings.model.startswith((".", "/", "~")):
        return _download(settings, again)
    weights = next(filter(os.path.isfile, (os.path.join(folder, name) for name in _WEIGHTS)), None)
    if not weights or not os.path.isfile(tokenizer := os.path.join(folder, _TOKENIZER)):
        raise ModelError(f"search.model: {folder} {_MUST_HOLD}.")
    return ModelFiles(weights, tokenizer)


def _download(settings: SearchSettings, again: bool) -> ModelFiles:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    import logging

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    revision = settings.revision or (_DEFAULT_REVISION if settings.model == SearchSettings().model else None)

    def get(name: str) -> str:
        return str(hf_hub_download(settings.model, name, revision=revision, force_download=again))

    try:
        with disable_progress_bars():
            tokenizer = get(_TOKENIZER)
            for name in _WEIGHTS[:-1]:
                with suppress(EntryNotFoundError):  # the model lacks it, or offline the hub's cache does
                    return ModelFiles(get(name), tokenizer)
            return ModelFiles(get(_WEIGHTS[-1]), tokenizer)
    except RemoteEntryNotFoundError:
        raise ModelError(f"search.model: {settings.model} {_MUST_HOLD}.") from None
    except Exception as error:  # the client passes on those of its transports, which share no base
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:160].rstrip(".")
        raise ModelError(
            f"Cannot download {settings.model}: {cause}.\n"
            "Keyword search still works. Run `mem embed` again, or check search.model, which can be a folder."
        ) from error
