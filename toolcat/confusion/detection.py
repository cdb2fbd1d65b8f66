"""Finds each confusable pair once, under the kind that explains it best."""

from collections.abc import Mapping, Sequence
from itertools import chain

from toolcat.confusion import overlaps
from toolcat.confusion.likelihood import WEIGHED_KINDS, Model, features_of, shipped_model
from toolcat.confusion.pairs import Pair
from toolcat.confusion.profiles import Profile, profile_tools
from toolcat.confusion.same_names import edition_pairs, same_name_pairs
from toolcat.confusion.spelling import misspelt_pairs
from toolcat.confusion.umbrellas import umbrella_pairs
from toolcat.english.lexicon import Lexicon
from toolcat.english.names import ParsedName, names_of
from toolcat.lazy import once_per_catalog
from toolcat.model import Catalog, Tool

# Where two detectors find a pair, the earlier explains it, unless only the later is sure.
_DETECTORS = (
    same_name_pairs,
    edition_pairs,
    misspelt_pairs,
    umbrella_pairs,
    overlaps.list_and_search_pairs,
    overlaps.batch_pairs,
    overlaps.same_summary_pairs,
    overlaps.variant_pairs,
    overlaps.covered_pairs,
    overlaps.neighbouring_pairs,
)


def candidate_pairs(profiles: Sequence[Profile]) -> list[Pair]:
    # What is found must not depend on the order of the tools in their file.
    profiles = sorted(profiles, key=lambda profile: profile.tool.id)
    found: dict[tuple[int, int], Pair] = {}
    for pair in chain.from_iterable(detect(profiles) for detect in _DETECTORS if profiles):
        if pair.first is pair.second:
            continue
        earlier = found.setdefault(pair.key, pair)
        if pair.sure and not earlier.sure:
            found[pair.key] = pair
    return list(found.values())


@once_per_catalog
def pairs_of(catalog: Catalog, lexicon: Lexicon) -> Sequence[Pair]:
    """Return a catalog's confusable pairs, which both the findings and the index's lines need."""
    return confusable_pairs(names_of(catalog, lexicon), lexicon)


def confusable_pairs(names: Mapping[Tool, ParsedName], lexicon: Lexicon, model: Model | None = None) -> list[Pair]:
    profiles = profile_tools(names, lexicon)
    candidates = candidate_pairs(profiles)
    doubtful = [pair for pair in candidates if pair.kind in WEIGHED_KINDS]
    accepts = (model or shipped_model()).accepts
    likely = [pair for pair, features in zip(doubtful, features_of(doubtful), strict=True) if accepts(features)]
    # A profile and its server's words refer to each other, which would keep every profile alive.
    for server_words in {profile.server_words for profile in profiles}:
        server_words.profiles.clear()
    return [pair for pair in candidates if pair.kind not in WEIGHED_KINDS] + likely
