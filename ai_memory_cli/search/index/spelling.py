"""A page's text as the full-text index keeps it, to show it and to mark the matches in it.

FTS5's tokenizer cannot be replaced from Python, so the text is marked up to suit it. `restore` undoes that.
The index also has the words inside identifiers, beside the whole.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_letters, digits

from ...core.values.paths import nfc
from ...core.values.patterns import pattern

Span = tuple[int, int]

OPEN, CLOSE = "\x02", "\x03"  # around a match
GAP = "\x1f"  # ends a token where the writer put no space
# Thai, Lao, Myanmar, Khmer, Hangul, kana and Han. Each character is a token, so a word is a phrase.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af\u3005-\u3007\u3040-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)

_PLUS, _SHARP = "\ue000", "\ue001"  # letters to the tokenizer, which tell C++ and C# from C
_CONTROLS = dict.fromkeys(map(ord, f"\0{OPEN}{CLOSE}{GAP}"), " ")
# With the newer emoji, which the tokenizer takes for letters.
_APART = pattern(f"[{UNSPACED}\ufe0e\ufe0f\U0001f000-\U0001faff]+")
# What is written onto the letter before it: Thai's vowel and tone marks, and narrow kana's voicing.
_ATTACHED = f"{GAP}(?=[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\uff9e\uff9f])"

# Identifiers, such as `getInvoiceDueDate`.
_LONGEST = 64  # characters. A longer run is a key or encoded data
_IN_TOKEN = ascii_letters + digits
# From the first capital that begins a word inside a token. Leading with it makes the scan quick.
_HUMP = pattern(r"(?a)[A-Z](?:(?<=[a-z][A-Z])|(?<=[A-Z\d][A-Z])(?=[a-z]{2}))[A-Za-z\d]*+")
_PART = pattern(r"(?a)[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]{2,}|[A-Z][a-z]|\d++")


def prepare(text: str) -> str:
    """Every line stays on its line."""
    if "\r" in text:
        text = re.sub(r"\r\n?", "\n", text)
    if "\0" in text or OPEN in text or CLOSE in text or GAP in text:
        text = text.translate(_CONTROLS)
    if "++" in text:
        text = re.sub(r"\+\+(?<=\b[CcGg]\+\+)", f"{_PLUS}++", text)
    if "#" in text:
        text = re.sub(r"#(?<=\b[CcFf]#)(?![A-Za-z])", f"{_SHARP}#", text)
    if text.isascii():
        return text
    return "\n".join([line if line.isascii() else _set_apart(line) for line in text.split("\n")])


def _set_apart(line: str) -> str:
    line, runs = _APART.subn(lambda run: f"{GAP}{GAP.join(run[0])}{GAP}", nfc(line))
    return re.sub(_ATTACHED, "", line) if runs else line


def restore(text: str) -> str:
    text = text.replace(GAP, "")
    return text if text.isascii() else re.sub(f"(?<=[CcGgFf])[{_PLUS}{_SHARP}]", "", text)


def unmark(marked: str) -> tuple[str, tuple[Span, ...]]:
    """The text without `OPEN` and `CLOSE`, and where the matches between them are."""
    plain, *rest = marked.split(OPEN)
    plain, spans = plain.replace(CLOSE, ""), []
    for piece in rest:
        match, _, after = piece.partition(CLOSE)
        spans.append((len(plain), len(plain) + len(match)))
        plain += match + after
    return plain, tuple(spans)


def parts(text: str) -> Iterator[Span]:
    """Where each of `words_within` is."""
    for start, token in _identifiers(text):
        for word in _split(token):
            start = text.index(word, start) + len(word)
            yield start - len(word), start


def words_within(text: str) -> list[str]:
    return [word for _, token in _identifiers(text) for word in _split(token)]


def _identifiers(text: str) -> Iterator[tuple[int, str]]:
    for hump in _HUMP.finditer(text):
        at, end = hump.span()
        edge = max(0, at - _LONGEST)
        start = edge + len(text[edge:at].rstrip(_IN_TOKEN))
        if end - start <= _LONGEST:
            yield start, text[start:end]


@lru_cache(maxsize=50_000)
def _split(token: str) -> list[str]:
    """Nothing for a random id, whose capitals mostly stand alone."""
    words = _PART.findall(token)
    return words if sum(map(len, words)) > 0.8 * len(token) else []
