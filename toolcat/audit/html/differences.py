"""The words of one text that the most similar of some others lacks."""

import re
from collections.abc import Callable, Sequence

from toolcat.english.words import CJK, STOP_WORDS, singular

# Identifiers split at case changes, as in `english.words`, but with regions.
_WORD = re.compile(rf"[A-Z]{{2,}}s(?![a-z])|[A-Z]+(?![a-z])|[{CJK}]|[A-Z]?[^\W_A-Z{CJK}]+")


def name_differences(name: str, others: Sequence[str]) -> list[tuple[int, int]]:
    """Return the spans of the words of a name that the most similar other name lacks."""
    return _unshared(name, others, str.lower, frozenset())


def summary_differences(summary: str, others: Sequence[str]) -> list[tuple[int, int]]:
    """Return the spans of the words that the most similar other summary lacks, ignoring plurals and small words."""
    return _unshared(summary, others, lambda word: singular(word.lower()), STOP_WORDS)


def _unshared(
    text: str, others: Sequence[str], normal: Callable[[str], str], ignored: frozenset[str]
) -> list[tuple[int, int]]:
    found = [(normal(match[0]), match.span()) for match in _WORD.finditer(text) if match[0].lower() not in ignored]
    own = {word for word, _ in found}
    in_common = [own.intersection(map(normal, _WORD.findall(other))) for other in others]
    shared = max(in_common, key=len, default=own)
    spans: list[tuple[int, int]] = []
    follows_difference = False
    for word, (start, end) in found:
        differs = word not in shared
        if differs and follows_difference:
            spans[-1] = (spans[-1][0], end)
        elif differs:
            spans.append((start, end))
        follows_difference = differs
    return spans
