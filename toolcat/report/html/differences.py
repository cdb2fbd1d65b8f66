"""The words of one text that similar texts lack."""

import re
from collections.abc import Sequence

from toolcat.text.words import CJK, STOP_WORDS, singular

# Identifiers split at case changes, as in `text.words`, but with positions.
_WORD = re.compile(rf"[A-Z]{{2,}}s(?![a-z])|[A-Z]+(?![a-z])|[{CJK}]|[A-Z]?[^\W_A-Z{CJK}]+")


def name_differences(name: str, others: Sequence[str]) -> list[tuple[int, int]]:
    return _unshared(name, [{word.lower() for word in _WORD.findall(other)} for other in others], is_prose=False)


def summary_differences(summary: str, others: Sequence[str]) -> list[tuple[int, int]]:
    """Plurals and small words are not differences."""
    vocabularies = [{singular(word.lower()) for word in _WORD.findall(other)} for other in others]
    return _unshared(summary, vocabularies, is_prose=True)


def _unshared(text: str, vocabularies: Sequence[set[str]], *, is_prose: bool) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    in_run = False
    for match in _WORD.finditer(text):
        word = match[0].lower()
        if is_prose and word in STOP_WORDS:
            continue
        differs = any((singular(word) if is_prose else word) not in each for each in vocabularies)
        if differs:
            spans.append((spans.pop()[0] if in_run else match.start(), match.end()))
        in_run = differs
    return spans
