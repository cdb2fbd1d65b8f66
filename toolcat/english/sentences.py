"""Sentence boundaries in tool descriptions, which are full of code, abbreviations and brackets."""

import re

from toolcat.lazy import lazy_pattern

_MARK = lazy_pattern(r"""[.!?]++["'”’*_]*+(?=\s|$)|[。！？]++|[()\[\]]|`[^`]{1,200}`""")
_OTHER_ENDINGS = lazy_pattern(r"""[!?]|\.["'*_)\]\s]""")
_ABBREVIATION = lazy_pattern(r"(?:\b(?:e\.g|i\.e|eg|ie|vs|cf|approx|incl|esp|resp|a\.k\.a|u\.s|mr|mrs|dr))$", re.I)
_WEAK_ABBREVIATION = lazy_pattern(r"(?:\b(?:etc|max|min|no|inc|ltd|ex)|\.\.)$", re.I)
_LONGEST_ASIDE = 400
_LOOK_BEHIND = 8


def sentence_spans(text: str, most: int | None = None) -> list[tuple[int, int]]:
    """Where each sentence of whitespace-collapsed text starts and ends."""
    if text.isascii() and not _OTHER_ENDINGS.search(text):
        return [(0, len(text))] if text else []
    spans: list[tuple[int, int]] = []
    start = aside_end = 0
    for mark in _MARK.finditer(text):
        if len(spans) == most:
            return spans
        found, end = mark[0], mark.end()
        if mark.start() < aside_end or found[0] == "`":
            continue
        if found in "([":
            # A bracket that never closes must not swallow the rest.
            aside_end = text.find(")" if found == "(" else "]", end, end + _LONGEST_ASIDE)
        elif _ends_sentence(text, start, mark):
            spans.append((start, end))
            start = end + 1 if text.startswith(" ", end) else end
    if start < len(text) and len(spans) != most:
        spans.append((start, len(text)))
    return spans


def sentences(text: str, most: int | None = None) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, most)]


def _ends_sentence(text: str, start: int, mark: re.Match[str]) -> bool:
    """Whether a punctuation mark or closing bracket ends the sentence that began at `start`."""
    found, following = mark[0], text[mark.end() : mark.end() + 2]
    before = text[max(start, mark.start() - _LOOK_BEHIND) : mark.start()]
    if found in ")]":
        return before.endswith((".", "!", "?")) and following[:1] == " " and following[1:].isupper()
    if found[0] != ".":
        return not before.endswith(" ")
    # A shortcut for the usual case: no abbreviation but `approx` has five letters in a row.
    after_long_word = len(before) == _LOOK_BEHIND and before[-5:].isalpha() and before[-6:].lower() != "approx"
    if found == "." and after_long_word:
        return True
    after_list_number = mark.start() - start <= 2 and before.isdigit()
    if after_list_number or _ABBREVIATION.search(before):
        return False
    return following[1:].isupper() or not (found.startswith("..") or _WEAK_ABBREVIATION.search(before))
