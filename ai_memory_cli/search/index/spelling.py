"""A page's text as the full-text index keeps it, to show it and to mark the matches in it.

FTS5's tokenizer cannot be replaced from Python, so the text is marked up to suit it. `restore` undoes that.
"""

import re

from ...core.values.paths import nfc

OPEN, CLOSE = "\x02", "\x03"  # around a match
GAP = "\x1f"  # ends a token where the writer put no space
# Thai, Lao, Myanmar, Khmer, Hangul, kana and Han. Each character is a token, so a word is a phrase.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af\u3005-\u3007\u3040-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)

_PLUS, _SHARP = "\ue000", "\ue001"  # letters to the tokenizer, which tell C++ and C# from C
_CONTROLS = dict.fromkeys(map(ord, f"\0{OPEN}{CLOSE}{GAP}"), " ")
# Patterns are compiled on first use: most text is ASCII, and wide ranges take milliseconds.
_APART = f"[{UNSPACED}\ufe0e\ufe0f\U0001f000-\U0001faff]+"  # the tokenizer takes newer emoji for letters
# What is written onto the letter before it: Thai's vowel and tone marks, and narrow kana's voicing.
_ATTACHED = f"{GAP}(?=[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\uff9e\uff9f])"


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
    line, runs = re.subn(_APART, lambda run: f"{GAP}{GAP.join(run[0])}{GAP}", nfc(line))
    return re.sub(_ATTACHED, "", line) if runs else line


def restore(text: str) -> str:
    text = text.replace(GAP, "")
    return text if text.isascii() else re.sub(f"(?<=[CcGgFf])[{_PLUS}{_SHARP}]", "", text)
