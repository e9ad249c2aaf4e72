"""Search by meaning: fetching the model, and keeping the passages' vectors up to date."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from ..core.run.base import Base
from ..core.run.run import Run, begin
from ..core.run.view import View, query
from .index import models
from .indexing import full_text

if TYPE_CHECKING:
    from .index.vectors import Embedder

_INSTALL = "`pip install '.[semantic]'` in mem's source folder"


class Embedded(NamedTuple):
    model: str
    pages: int  # in the vault and its trash
    embedded: int  # passages that were new


def embed(vault: Base) -> Embedded:
    """Download the model if need be, and embed what is new. An interrupted run loses next to nothing."""
    if not _has_extra():
        raise models.ModelError(f"Search by meaning is an extra. Run {_INSTALL}.")
    from .index.vectors import load_embedder  # numpy is in the extra

    with begin(vault) as run:
        settings = run.settings.search
        try:
            load_embedder(files := models.fetch(run.root, settings))
        except models.DamagedModelError:
            load_embedder(files := models.fetch(run.root, settings, again=True))
        models.choose(run.root, settings, files)
        view = View(run)
        embedded = all_vectors(view)
        return Embedded(model=settings.model, pages=len(view.scan.paths), embedded=embedded)


def vault_embedder(run: Run) -> "Embedder":
    """The model that `mem embed` set up. It stays loaded. Raises ModelError, with the next step, if none."""
    if not _has_extra():
        raise models.ModelError(f"To search by meaning too, run {_INSTALL}, then `mem embed`.")
    if not (files := models.chosen(run.root, run.settings.search)):
        raise models.ModelError("To search by meaning too, run `mem embed`.")
    from .index.vectors import load_embedder  # numpy is in the extra

    return load_embedder(files)


@query
def all_vectors(view: View) -> int:
    """Give every page its vectors. Returns how many passages had to be embedded."""
    run, embedder = view.run, vault_embedder(view.run)
    from .index.vectors import Vectors  # numpy is in the extra

    vectors = Vectors(full_text(view), embedder)
    return vectors.update(lambda done, total: run.progress("Embedding", done, total))[0]


def _has_extra() -> bool:
    return all(map(find_spec, ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")))
