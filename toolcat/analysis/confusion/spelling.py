"""Words of names that are another word misspelt or cut short.

`list` and `last` are one letter apart and both are words, so spelling alone proves nothing. A word counts as a slip
only where the catalog's own prose uses the other form and never this one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from toolcat.analysis.confusion.pairs import CROWD, Pair, are_opposed, states_difference
from toolcat.analysis.confusion.profiles import Profile
from toolcat.text.words import singular, stem

Gap = tuple[tuple[str, ...], str, tuple[str, ...]]
_MOST_WORDS = 12


def misspelt_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    prose = {singular(word) for word in {word for profile in profiles for word in profile.lead}}
    lexicon = profiles[0].peers.lexicon

    named = {word for profile in profiles for word in profile.name.words}
    odd = {word for word in named if word.isalpha() and singular(word) not in prose and word not in lexicon.actions}
    gaps: dict[Gap, list[tuple[str, Profile]]] = defaultdict(list)
    gapped = [(profile, _gaps(profile.name.words)) for profile in profiles]
    for profile, own in gapped:
        if not odd.isdisjoint(profile.name_words):
            for gap, word in zip(own, profile.name.words, strict=False):
                if word in odd:
                    gaps[gap].append((word, profile))
    for profile, own in gapped:
        for gap in [gap for gap in own if gap in gaps and len(gaps[gap]) <= CROWD]:
            # A crowd of unknown words in one place is a generated family, not a slip of the hand.
            word = profile.name.words[len(gap[0])]
            for slipped, other in gaps[gap]:
                kind = slipped != word and _slip(slipped, word, other, word in odd)
                if kind and not are_opposed(profile, other):
                    yield Pair(profile, other, kind, not states_difference(profile, other, 3), (word, slipped))


def _gaps(parts: tuple[str, ...]) -> list[Gap]:
    """The name with each word in turn left out, but for its initial."""
    return [(parts[:at], parts[at][0], parts[at + 1 :]) for at in range(min(len(parts), _MOST_WORDS))]


def _slip(odd: str, word: str, misnamed: Profile, both_odd: bool) -> str:
    """`typo` or `abbreviation` if `odd` is that of `word`; otherwise empty."""
    if stem(odd) == stem(word) or not word.isalpha():
        return ""
    says_word = singular(word) in map(singular, misnamed.lead)
    if says_word and 2 <= len(odd) <= len(word) - 2 and _keeps_order(singular(odd), word):
        return "abbreviation"
    if abs(len(odd) - len(word)) > 1 or min(len(odd), len(word)) < 3:
        return ""
    from rapidfuzz.distance import OSA

    if OSA.distance(odd, word, score_cutoff=1) > 1:
        return ""
    # Swapped or doubled letters seldom make another word.
    mechanical = sorted(odd) == sorted(word) or _undoubled(odd) == _undoubled(word)
    return "typo" if says_word or (len(word) >= (5 if mechanical else 8) and (mechanical or not both_odd)) else ""


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _keeps_order(letters: str, word: str) -> bool:
    remaining = iter(word)
    return all(letter in remaining for letter in letters)
