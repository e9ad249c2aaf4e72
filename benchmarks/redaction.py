"""How many pages of real vaults redaction changes, and how its time grows on text made to slow it.

python benchmarks/redaction.py VAULT...
"""

import sys
import time
from pathlib import Path

from ai_memory_cli.notes.secrets import redact

SLOW = (
    "sk-",
    "eyJ-",
    "://a:",
    "password=",
    'token="',
    "token: a.",
    "curl ",
    "mysql ",
    "login -a b ",
    "7z -p ",
    "echo a | ",
    "htpasswd a ",
    "login <<< ",
    "--token ",
    "<password>a</",
    "Cookie: a=b; ",
    "token value",
    "SG.a-",
    "bearer a",
    "-----BEGIN PRIVATE " + "KEY-----",
    "1",
    "aB",
    " ",
)


def seconds(text: str) -> float:
    start = time.process_time()
    redact(text)
    return time.process_time() - start


def main() -> None:
    for vault in map(Path, sys.argv[1:]):
        pages = [page for page in vault.rglob("*.md") if page.is_file()]
        changed = [page for page in pages if redact(page.read_text("utf-8", "replace")).kinds]
        print(f"{vault.name}: {len(changed)} of {len(pages)} pages changed", *changed, sep="\n  ")
    for piece in SLOW:
        small, large = (seconds("token=" + piece * (size // len(piece)) + "@") for size in (2**17, 2**20))
        print(f"{piece!r:32} 1 MB in {large:.2f} s, {large / small:.1f}x the time of an eighth of it")


if __name__ == "__main__":
    main()
