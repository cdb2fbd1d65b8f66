"""The pairs that are worth scoring: those that a detector recognises, and each tool's nearest neighbours."""

from collections.abc import Sequence
from itertools import chain

from toolcat.confusion import overlaps
from toolcat.confusion.neighbours import NEIGHBOURS, Neighbourhood
from toolcat.confusion.pairs import Pair, are_opposed, count_distinctions
from toolcat.confusion.profiles import Profile
from toolcat.confusion.same_names import edition_pairs, same_name_pairs
from toolcat.confusion.spelling import misspelt_pairs
from toolcat.confusion.umbrellas import umbrella_pairs

# Where two detectors find a pair, the earlier names its kind, unless only the later is sure.
_DETECTORS = (
    same_name_pairs,
    edition_pairs,
    misspelt_pairs,
    umbrella_pairs,
    overlaps.list_and_search_pairs,
    overlaps.same_summary_pairs,
)


def candidate_pairs(profiles: Sequence[Profile], neighbourhood: Neighbourhood) -> list[Pair]:
    """Return each candidate once. One that no detector recognises has the kind `similar`."""
    found: dict[tuple[int, int], Pair] = {}
    for pair in chain.from_iterable(detect(profiles) for detect in _DETECTORS if profiles):
        if pair.first is pair.second:
            continue
        earlier = found.setdefault(pair.key, pair)
        if pair.sure and not earlier.sure:
            found[pair.key] = pair
    for one, other in neighbourhood.close_pairs():
        if not _could_be_confused(one, other, neighbourhood):
            continue
        general, specific = sorted((one, other), key=_breadth)
        pair = Pair(general, specific, "similar", False)
        if pair.key not in found and not are_opposed(general, specific):
            found[pair.key] = pair
    return list(found.values())


def _could_be_confused(one: Profile, other: Profile, neighbourhood: Neighbourhood) -> bool:
    """Whether two neighbours are worth scoring. Most are not, and this is far cheaper than their features."""
    if one.is_named_within(other):
        return True
    rank = max(neighbourhood.rank(one, other), neighbourhood.rank(other, one))
    if rank == NEIGHBOURS:
        return False
    return rank == 0 or not (count_distinctions(one, other) and count_distinctions(other, one))


def _breadth(profile: Profile) -> tuple[int, int, str]:
    return len(profile.nouns), len(profile.name.words), profile.tool.id
