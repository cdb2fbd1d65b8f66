"""Each tool's few nearest neighbours on its own server, by the words of its name and summary."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain

from toolcat.confusion.pairs import bucketed
from toolcat.confusion.profiles import Profile

NEIGHBOURS = 3
LEAST_LIKENESS = 0.15
MOST_SHARING = 8
"""A term leads only to this many tools on either side, in the order of names. That keeps the work linear."""
LEAST_WEIGHT = 0.15
"""A term that is less of its tool than this leads to no neighbour."""
_NAME_WEIGHT = 1.5
_LATER_WEIGHT = 0.5

Vector = dict[str, float]


class Neighbourhood:
    """How alike the tools of a catalog are. A term counts for less the more tools of the server use it."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._vectors: dict[Profile, Vector] = {}
        self._nearest: dict[Profile, dict[Profile, float]] = {}
        """Each tool's neighbours and its likeness to them, nearest first."""
        for together in bucketed(profiles, lambda profile: profile.tool.server.name).values():
            rarity = _rarity(together)
            vectors = [_vector(profile, rarity) for profile in together]
            self._vectors.update(zip(together, vectors, strict=True))
            for profile, alike in zip(together, _alike(vectors), strict=True):
                alike.sort(reverse=True)
                self._nearest[profile] = {together[other]: likeness for likeness, other in alike[:NEIGHBOURS]}

    def likeness(self, one: Profile, other: Profile) -> float:
        """Return the cosine of two tools' terms."""
        if known := self._nearest[one].get(other) or self._nearest[other].get(one):
            return known
        theirs = self._vectors[other]
        return sum(weight * theirs.get(term, 0) for term, weight in self._vectors[one].items())

    def rank(self, profile: Profile, other: Profile) -> int:
        """Return how many neighbours of a tool are nearer than another, which is all of them if it is none."""
        neighbours = self._nearest[profile]
        return [*neighbours].index(other) if other in neighbours else NEIGHBOURS

    def best_rival(self, profile: Profile, partner: Profile) -> float:
        """Return a tool's likeness to its nearest neighbour, leaving its partner aside."""
        for other, likeness in self._nearest[profile].items():
            if other is not partner:
                return likeness
        return 0.0

    def close_pairs(self) -> Iterator[tuple[Profile, Profile]]:
        """Yield, once, each two tools of which either is a neighbour of the other."""
        for profile, neighbours in self._nearest.items():
            for other in neighbours:
                if profile.number < other.number or profile not in self._nearest[other]:
                    yield profile, other


def _alike(vectors: list[Vector]) -> list[list[tuple[float, int]]]:
    """Return, for each vector, its likeness to the others and their numbers."""
    users: dict[str, deque[tuple[int, float]]] = defaultdict(lambda: deque(maxlen=MOST_SHARING))
    alike: list[list[tuple[float, int]]] = [[] for _ in vectors]
    for number, vector in enumerate(vectors):
        shared: dict[int, float] = {}
        for term, weight in vector.items():
            earlier_users = users[term]
            for other, their_weight in earlier_users:
                shared[other] = shared.get(other, 0.0) + weight * their_weight
            earlier_users.append((number, weight))
        for other, likeness in shared.items():
            if likeness >= LEAST_LIKENESS:
                alike[number].append((likeness, other))
                alike[other].append((likeness, number))
    return alike


def _rarity(together: list[Profile]) -> Vector:
    """Return a server's terms, from near 0 for one that all its tools use to 1 for one that a single tool uses."""
    uses = Counter(chain.from_iterable([profile.whole_gist for profile in together]))
    # The added tools keep a small catalog from making every shared term look common.
    size = len(together) + 5
    return {term: math.log(size / count) / math.log(size) for term, count in uses.items()}


def _vector(profile: Profile, rarity: Vector) -> Vector:
    # In a fixed order, so that sums round alike in every run.
    vector = {term: rarity[term] for term in sorted(profile.whole_gist)}
    for term in profile.gist - profile.lead_gist - profile.name_gist:
        vector[term] *= _LATER_WEIGHT
    for term in profile.name_gist:
        vector[term] *= _NAME_WEIGHT
    length = math.hypot(*vector.values())
    least = LEAST_WEIGHT * length
    return {term: weight / length for term, weight in vector.items() if weight >= least}
