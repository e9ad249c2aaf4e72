"""Where a vault's embedding model is. `fetch` is the only code in mem that uses the network."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from ...core.cache.database import cache_file
from ...core.values.errors import MemError
from ...core.values.settings import SearchSettings

_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


class ModelError(MemError):
    code = "model"


class DamagedModelError(ModelError):
    """Its files are there, and cannot be run."""


class ModelFiles(NamedTuple):
    weights: str
    tokenizer: str
    identity: str  # vectors made under another one cannot be compared


def _files(weights: str, tokenizer: str) -> ModelFiles:
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, (weights, tokenizer))]
    return ModelFiles(weights, tokenizer, f"{weights} {stamps}")


def fetch(root: str, settings: SearchSettings, *, again: bool = False) -> ModelFiles:
    """From the folder that the settings name, or else from the hub. `again` replaces a damaged copy."""
    folder = os.path.normpath(os.path.join(root, os.path.expanduser(settings.model)))
    if not os.path.isdir(folder) and not settings.model.startswith((".", "/", "~")):
        return _download(settings, again)
    weights = next(filter(os.path.isfile, (os.path.join(folder, name) for name in _WEIGHTS)), None)
    if not weights or not os.path.isfile(tokenizer := os.path.join(folder, _TOKENIZER)):
        raise ModelError(f"search.model: {folder} must hold {_TOKENIZER} and model.onnx or onnx/model.onnx.")
    return _files(weights, tokenizer)


def _download(settings: SearchSettings, again: bool) -> ModelFiles:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    import logging

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    revision = settings.revision or (_DEFAULT_REVISION if settings.model == SearchSettings().model else None)

    def get(name: str) -> str:
        return str(hf_hub_download(settings.model, name, revision=revision, force_download=again))

    try:
        with disable_progress_bars():
            tokenizer = get(_TOKENIZER)
            unreached = None
            for name in _WEIGHTS:
                try:
                    return _files(get(name), tokenizer)
                except RemoteEntryNotFoundError:
                    pass
                except LocalEntryNotFoundError as error:  # offline: the cache may have one of the others
                    unreached = unreached or error
            if unreached:
                raise unreached
    except Exception as error:  # the client passes on those of its transports, which share no base
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:160].rstrip(".")
        raise ModelError(
            f"Cannot download {settings.model}: {cause}.\n"
            "Keyword search still works. Run `mem embed` again, or check search.model, which can be a folder."
        ) from error
    raise ModelError(f"search.model: {settings.model} has no ONNX weights, such as onnx/model.onnx.")


def _record(root: str) -> str:
    """Beside the index, so that search stays hybrid when that is rebuilt."""
    return f"{cache_file(root)}.model"


def _named(settings: SearchSettings) -> list[str | None]:
    return [settings.model, settings.revision]


def choose(root: str, settings: SearchSettings, files: ModelFiles) -> None:
    """From now on `chosen` finds these files, with no hub client and no network."""
    os.makedirs(os.path.dirname(_record(root)), mode=0o700, exist_ok=True)
    with open(_record(root), "w", encoding="utf-8") as record:
        json.dump([_named(settings), files.weights, files.tokenizer], record)


def chosen(root: str, settings: SearchSettings) -> ModelFiles | None:
    """None until `mem embed` has run with these settings, and once the model's files are gone."""
    with suppress(OSError, ValueError, TypeError), open(_record(root), "rb") as record:
        named, weights, tokenizer = json.load(record)
        if named == _named(settings):
            return _files(weights, tokenizer)
    return None
