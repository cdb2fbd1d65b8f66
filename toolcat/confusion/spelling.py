"""Words of names that are another word misspelt or cut short.

`list` and `last` are one letter apart and both are words, so spelling alone proves nothing. A word counts as a slip
only where the catalog's own prose uses the other form and never this one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from toolcat.confusion.pairs import CROWD, Pair, are_opposed, states_difference
from toolcat.confusion.profiles import Profile
from toolcat.english.words import singular, stem

_MOST_WORDS = 12


def misspelt_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    prose = {singular(word) for word in {word for profile in profiles for word in profile.lead}}
    lexicon = profiles[0].server_words.lexicon

    named = {word for profile in profiles for word in profile.name.words}
    odd = {word for word in named if word.isalpha() and singular(word) not in prose and word not in lexicon.actions}
    gaps: dict[int, list[tuple[Profile, str]]] = defaultdict(list)
    for profile in profiles:
        for at, word in enumerate(profile.name.words[:_MOST_WORDS]):
            if word in odd:
                gaps[_gap(profile.name.words, at)].append((profile, word))
    for profile in profiles:
        parts = profile.name.words
        for at, word in enumerate(parts[:_MOST_WORDS]):
            others = gaps.get(_gap(parts, at))
            # A crowd of unknown words in one place is a generated family, not a slip of the hand.
            for other, theirs in others if others and len(others) <= CROWD else ():
                kind = _slip(theirs, word, other, word in odd)
                # Gaps are hashes, so the rest of the name has yet to be compared.
                if (
                    kind
                    and other.name.words == (*parts[:at], theirs, *parts[at + 1 :])
                    and not are_opposed(profile, other)
                ):
                    yield Pair(profile, other, kind, not states_difference(profile, other, 3), (word, theirs))


def _gap(parts: tuple[str, ...], at: int) -> int:
    """The hash of a name with one word left out, but for its initial."""
    return hash((parts[:at], parts[at][0], parts[at + 1 :]))


def _slip(odd: str, word: str, misnamed: Profile, both_odd: bool) -> str:
    """`typo` or `abbreviation` if `odd` is that of `word`; otherwise empty."""
    likeness = _likeness(odd, word)
    if not likeness:
        return ""
    says_word = singular(word) in map(singular, misnamed.lead)
    if likeness == "shortened":
        return "abbreviation" if says_word else ""
    telling = len(word) >= 5 if likeness == "mechanical" else len(word) >= 8 and not both_odd
    return "typo" if says_word or telling else ""


@lru_cache(maxsize=4096)
def _likeness(odd: str, word: str) -> Literal["", "shortened", "mechanical", "one-edit"]:
    """Return how `odd` could come from `word`. It is cached, since a family of names repeats the same few words."""
    if stem(odd) == stem(word) or not word.isalpha():
        return ""
    if 2 <= len(odd) <= len(word) - 2 and _keeps_order(singular(odd), word):
        return "shortened"
    if min(len(odd), len(word)) < 3 or not _one_edit_apart(odd, word):
        return ""
    # Swapped or doubled letters seldom make another word.
    return "mechanical" if sorted(odd) == sorted(word) or _undoubled(odd) == _undoubled(word) else "one-edit"


def _one_edit_apart(one: str, other: str) -> bool:
    # Most catalogs have no pair that gets past these tests, and are spared the import.
    if abs(len(one) - len(other)) > 1 or len(set(one) ^ set(other)) > 2:
        return False
    # One edit leaves either the opening or the ending as it was.
    half = (len(one) - 1) // 2
    if not other.startswith(one[:half]) and not other.endswith(one[-half:]):
        return False
    from rapidfuzz.distance import OSA

    return OSA.distance(one, other, score_cutoff=1) <= 1


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _keeps_order(letters: str, word: str) -> bool:
    remaining = iter(word)
    return all(letter in remaining for letter in letters)
