"""Finds a catalog's confusable pairs: candidates are gathered, scored, and then explained."""

from collections.abc import Iterator, Mapping, Sequence

from toolcat.confusion.candidates import candidate_pairs
from toolcat.confusion.explainer import explained
from toolcat.confusion.features import Features, features_of
from toolcat.confusion.neighbours import Neighbourhood
from toolcat.confusion.pairs import Pair
from toolcat.confusion.profiles import Profile, profile_tools
from toolcat.confusion.scorer import shipped_model
from toolcat.english.lexicon import Lexicon
from toolcat.english.names import ParsedName, names_of
from toolcat.lazy import once_per_catalog
from toolcat.model import Catalog, Tool


@once_per_catalog
def pairs_of(catalog: Catalog, lexicon: Lexicon) -> Sequence[Pair]:
    """Return a catalog's confusable pairs, which both the findings and the index's lines need."""
    return confusable_pairs(names_of(catalog, lexicon), lexicon)


def confusable_pairs(names: Mapping[Tool, ParsedName], lexicon: Lexicon) -> list[Pair]:
    profiles = profile_tools({tool: name for tool, name in names.items() if not tool.is_app_only}, lexicon)
    score = shipped_model().score
    judged = (explained(pair, score(pair, features)) for pair, features in measured_candidates(profiles))
    pairs = [pair for pair in judged if pair]
    # A profile and its server's words refer to each other, which would keep every profile alive.
    for server_words in {profile.server_words for profile in profiles}:
        server_words.profiles.clear()
    return pairs


def measured_candidates(profiles: Sequence[Profile]) -> Iterator[tuple[Pair, Features]]:
    # What is found must not depend on the order of the tools in their file.
    profiles = sorted(profiles, key=lambda profile: profile.tool.id)
    neighbourhood = Neighbourhood(profiles)
    candidates = candidate_pairs(profiles, neighbourhood)
    return ((pair, features_of(pair, neighbourhood)) for pair in candidates)
