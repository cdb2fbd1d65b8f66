"""What the scorer sees of a pair: numbers for its structure, and the words in which its names differ."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from toolcat.confusion.clusters import NAME_KINDS
from toolcat.confusion.neighbours import NEIGHBOURS, Neighbourhood, Vector
from toolcat.confusion.pairs import Pair
from toolcat.confusion.profiles import Profile

Features = dict[str, float]
_LARGE_SERVER = 60


def features_of(pairs: Sequence[Pair], neighbourhood: Neighbourhood) -> Iterator[Features]:
    """Yield each pair's features. Whether a tool names the other is not one: guidance must never raise a score."""
    families = Counter(map(_difference, pairs))
    for pair in pairs:
        rarity = neighbourhood.rarity[pair.first.tool.server.name]
        yield {
            **_kind(pair),
            **_standing(pair.first, pair.second, neighbourhood),
            **_names(pair.first, pair.second, rarity),
            **_summaries(pair.first, pair.second, rarity),
            "pairs_that_differ_alike": families[_difference(pair)],
        }


def word_cues(pair: Pair) -> list[str]:
    """Return the pair's two actions, and each word that only one of its names has."""
    one, other = pair.first, pair.second
    mine, theirs = one.name_words - other.name_words, other.name_words - one.name_words
    sign = "/" if mine and theirs else "+"
    cues = [f"{sign}{word}" for word in sorted(mine | theirs)]
    return [*cues, "&".join(sorted((one.action, other.action))), "~".join(sorted((one.lead_action, other.lead_action)))]


def _difference(pair: Pair) -> tuple[str, frozenset[str]]:
    return pair.first.namespace, pair.first.name_words ^ pair.second.name_words


def _kind(pair: Pair) -> Features:
    return {
        "sure": pair.sure,
        "recognised": pair.kind != "similar",
        "same_name": pair.kind in NAME_KINDS,
        "list_search": pair.kind == "list-search",
    }


def _standing(one: Profile, other: Profile, neighbourhood: Neighbourhood) -> Features:
    """Return how the pair stands among the other pairs of its two tools."""
    likeness = neighbourhood.likeness(one, other)
    ranks, margins = [], []
    for profile, partner in ((one, other), (other, one)):
        rivals = [value for rival, value in neighbourhood.nearest[profile].items() if rival is not partner]
        ranks.append(min(NEIGHBOURS, len([value for value in rivals if value > likeness])))
        margins.append(likeness - max(rivals, default=0))
    return {
        "likeness": likeness,
        "worse_rank": max(ranks),
        "least_margin": min(margins),
        "most_margin": max(margins),
        "server_size": min(len(one.server_words.profiles), _LARGE_SERVER),
    }


def _names(one: Profile, other: Profile, rarity: Vector) -> Features:
    mine, theirs = one.name_gist - other.name_gist, other.name_gist - one.name_gist
    unsaid = _weight(mine - other.gist, rarity), _weight(theirs - one.gist, rarity)
    unclaimed = _weight(mine - other.lead_gist, rarity), _weight(theirs - one.lead_gist, rarity)
    uses = one.server_words.tools_by_nouns
    return {
        "name_overlap": _overlap(one.name_gist, other.name_gist),
        "fewest_own_name_terms": min(len(mine), len(theirs)),
        "most_own_name_terms": max(len(mine), len(theirs)),
        "least_unsaid": min(unsaid),
        "most_unsaid": max(unsaid),
        "least_unclaimed": min(unclaimed),
        "most_unclaimed": max(unclaimed),
        "name_within_name": one.name_words <= other.name_words or other.name_words <= one.name_words,
        "same_action": one.action == other.action,
        "same_family": one.family == other.family,
        "reads": one.family == other.family == "read",
        "same_head": one.head == other.head,
        "same_nouns": one.nouns == other.nouns,
        "nouns_within_nouns": one.nouns <= other.nouns or other.nouns <= one.nouns,
        "same_service": one.namespace == other.namespace,
        "same_number": one.name.plural == other.name.plural,
        "one_has_manner": bool(one.name.manner) != bool(other.name.manner),
        "editions_differ": one.name.editions != other.name.editions,
        "tools_with_these_nouns": max(uses[one.nouns], uses[other.nouns]),
        "fewest_tools_with_these_nouns": min(uses[one.nouns], uses[other.nouns]),
    }


def _summaries(one: Profile, other: Profile, rarity: Vector) -> Features:
    own = (
        _weight(one.lead_gist - other.gist - other.name_gist, rarity),
        _weight(other.lead_gist - one.gist - one.name_gist, rarity),
    )
    return {
        "lead_overlap": _overlap(one.lead_gist, other.lead_gist),
        "summary_overlap": _overlap(one.gist, other.gist),
        "lead_within_summary": max(_share(one.lead_gist, other.gist), _share(other.lead_gist, one.gist)),
        "shared_weight": _weight(one.gist & other.gist, rarity),
        "least_own_weight": min(own),
        "most_own_weight": max(own),
        "shortest_summary": min(len(one.gist), len(other.gist)),
        "one_against_many": one.speaks_of_many != other.speaks_of_many,
        "same_lead_family": one.lead_family == other.lead_family,
        "same_lead_object": not one.lead_objects.isdisjoint(other.lead_objects),
        "says_its_action": one.action in other.lead_actions or other.action in one.lead_actions,
        "claims_its_head": one.head != other.head
        and (one.head in other.lead_objects or other.head in one.lead_objects),
        "parameter_overlap": _overlap(one.parameters, other.parameters) if one.parameters or other.parameters else -1,
    }


def _weight(terms: Set[str], rarity: Vector) -> float:
    return math.fsum([rarity.get(term, 1) for term in terms])


def _overlap(one: Set[str], other: Set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0


def _share(part: Set[str], whole: Set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0
