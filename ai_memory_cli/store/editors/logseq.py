"""Logseq's favourites: the strings of `:favorites` and `:default-home` in `logseq/config.edn`."""

import os
import re

from .record import EditorFile, EditorRecord

_TOKEN = r'(?s)"(?:[^"\\]|\\.)*+"?|;[^\n]*|[][{}()]|[^][{}()\s,";]+'  # text, comment, bracket or word


def sources(folder: str) -> list[EditorFile]:
    return [EditorFile("logseq", f"{folder}/config.edn", os.path.dirname(folder), _config)]


def _config(data: bytes) -> EditorRecord:
    names = ["contents"]  # the page that its sidebar shows
    depth, key = 0, ""
    for token in re.findall(_TOKEN, data.decode("utf-8", "replace")):
        depth += (token in "[{(") - (token in "]})")
        if depth == 1 and token[0] == ":":
            key = token
        elif depth == 2 and key in (":favorites", ":default-home") and token[0] == '"':
            names.append(re.sub(r"\\(.)", r"\1", token[1:-1]).removeprefix("[[").removesuffix("]]"))
    if depth or not key:
        raise ValueError("not a whole map")
    return EditorRecord(favourites=names)
