"""The words of one text that the most similar of some others lacks."""

import re
from collections.abc import Callable, Sequence

from toolcat.english.words import CJK, STOP_WORDS, singular

# Identifiers split at case changes, as in `text.words`, but with positions.
_WORD = re.compile(rf"[A-Z]{{2,}}s(?![a-z])|[A-Z]+(?![a-z])|[{CJK}]|[A-Z]?[^\W_A-Z{CJK}]+")


def name_differences(name: str, others: Sequence[str]) -> list[tuple[int, int]]:
    return _unshared(name, others, str.lower, frozenset())


def summary_differences(summary: str, others: Sequence[str]) -> list[tuple[int, int]]:
    """Plurals and small words are not differences."""
    return _unshared(summary, others, lambda word: singular(word.lower()), STOP_WORDS)


def _unshared(
    text: str, others: Sequence[str], normal: Callable[[str], str], ignored: frozenset[str]
) -> list[tuple[int, int]]:
    found = [(normal(match[0]), match.span()) for match in _WORD.finditer(text) if match[0].lower() not in ignored]
    own = {word for word, _ in found}
    shared = max((own.intersection(map(normal, _WORD.findall(other))) for other in others), key=len, default=own)
    spans: list[tuple[int, int]] = []
    in_run = False
    for word, (start, end) in found:
        if word not in shared:
            spans.append((spans.pop()[0] if in_run else start, end))
        in_run = word not in shared
    return spans
