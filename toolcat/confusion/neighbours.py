"""Each tool's few nearest neighbours on its own server, by the words of its name and summary."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest

from toolcat.confusion.pairs import bucketed
from toolcat.confusion.profiles import Profile

NEIGHBOURS = 3
LEAST_LIKENESS = 0.2
MOST_SHARING = 32
"""A term leads only to this many tools, those nearest in the order of names. That keeps the work linear."""
_MOST_TERMS = 12
_NAME_WEIGHT = 1.5
_LATER_WEIGHT = 0.5

Vector = dict[str, float]


class Neighbourhood:
    """How alike the tools of a catalog are. A term counts for less the more tools of the server use it."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.rarity: dict[str, Vector] = {}
        """Each server's terms, from near 0 for one that all its tools use to 1 for one that a single tool uses."""
        self.vectors: dict[Profile, Vector] = {}
        self.nearest: dict[Profile, dict[Profile, float]] = {}
        """Each tool's neighbours and its likeness to them, nearest first."""
        for together in bucketed(profiles, lambda profile: profile.tool.server.name).values():
            rarity = self.rarity[together[0].tool.server.name] = _rarity(together)
            self.vectors |= {profile: _vector(profile, rarity) for profile in together}
            self.nearest.update(self._nearest(together))

    def likeness(self, one: Profile, other: Profile) -> float:
        """Return the cosine of two tools' terms."""
        mine, theirs = self.vectors[one], self.vectors[other]
        return round(math.fsum([mine[term] * theirs[term] for term in mine.keys() & theirs.keys()]), 6)

    def _nearest(self, together: list[Profile]) -> Iterator[tuple[Profile, dict[Profile, float]]]:
        users: dict[str, list[tuple[int, float]]] = defaultdict(list)
        places = []
        for number, profile in enumerate(together):
            leading = sorted(self.vectors[profile].items(), key=lambda item: (-item[1], item[0]))[:_MOST_TERMS]
            places.append([(users[term], len(users[term]), weight) for term, weight in leading])
            for term, weight in leading:
                users[term].append((number, weight))
        for number, profile in enumerate(together):
            shared: dict[int, float] = defaultdict(float)
            for sharers, place, weight in places[number]:
                start = max(0, min(place - MOST_SHARING // 2, len(sharers) - MOST_SHARING))
                for other, their_weight in sharers[start : start + MOST_SHARING]:
                    shared[other] += weight * their_weight
            shared.pop(number, None)
            best = [together[other] for other in nlargest(NEIGHBOURS, shared, key=shared.__getitem__)]
            measured = sorted(((other, self.likeness(profile, other)) for other in best), key=lambda item: -item[1])
            yield profile, dict(measured)

    def close_pairs(self) -> Iterator[tuple[Profile, Profile]]:
        for profile, neighbours in self.nearest.items():
            yield from ((profile, other) for other, likeness in neighbours.items() if likeness >= LEAST_LIKENESS)


def _rarity(together: list[Profile]) -> Vector:
    uses = Counter(term for profile in together for term in profile.gist | profile.name_gist)
    # The added tools keep a small catalog from making every shared term look common.
    size = len(together) + 5
    return {term: math.log(size / count) / math.log(size) for term, count in uses.items()}


def _vector(profile: Profile, rarity: Vector) -> Vector:
    vector = {term: rarity[term] * _LATER_WEIGHT for term in profile.gist}
    vector |= {term: rarity[term] for term in profile.lead_gist}
    vector |= {term: rarity[term] * _NAME_WEIGHT for term in profile.name_gist}
    length = math.hypot(*sorted(vector.values()))
    return {term: weight / length for term, weight in vector.items()}
