"""Which records were imported, so that none comes again after its page is moved, forgotten or purged.

Each import leaves a file of its own in `.mem/imported`, so clones never conflict. It holds only digests.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from .. import files

FOLDER = ".mem/imported"


def digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:20]


def load(root: str, kind: str) -> set[str]:
    lists = Path(root, FOLDER).glob(f"{kind}.*")
    return {line for file in lists for line in file.read_text("utf-8", "replace").split()}


def add(root: str, kind: str, digests: Iterable[str]) -> None:
    """Needs the vault's lock."""
    if text := "".join(f"{each}\n" for each in sorted(digests)):
        with suppress(FileExistsError):  # with the same lines
            files.create(root, f"{FOLDER}/{kind}.{digest(text)}.txt", text.encode())
