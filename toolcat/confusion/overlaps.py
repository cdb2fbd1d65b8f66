"""Tools of one server whose scopes may overlap. These are candidates; the scorer weighs them."""

from collections.abc import Iterator, Sequence

from toolcat.confusion.pairs import Pair, are_opposed, have_one_summary, refer_to_each_other, sharing
from toolcat.confusion.profiles import Profile


def list_and_search_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    finders = (profile for profile in profiles if profile.action in ("list", "search") and profile.nouns)
    for one, other in sharing(finders, lambda profile: (profile.namespace, profile.nouns, profile.head)):
        if one.action != other.action:
            lister, searcher = (one, other) if one.action == "list" else (other, one)
            yield Pair(lister, searcher, "list-search", False)


def same_summary_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Summaries that are the same but for word forms, synonyms and filler."""
    described = [profile for profile in profiles if profile.lead_terms]
    for one, other in sharing(described, lambda profile: (profile.lead_action, _said(profile))):
        if one.tool.name == other.tool.name or are_opposed(one, other) or one.gist != other.gist:
            continue
        if one.family != other.family and one.name.action and other.name.action:
            continue
        identical = have_one_summary(one, other)
        if identical or (
            one.action == other.action
            and one.namespace == other.namespace
            and one.lead_objects == other.lead_objects
            and (one.speaks_of_many, one.name.batch) == (other.speaks_of_many, other.name.batch)
        ):
            sure = identical and one.namespace == other.namespace and not refer_to_each_other(one, other)
            yield Pair(one, other, "same-summary", sure)


def _said(profile: Profile) -> frozenset[str]:
    return profile.lead_terms - profile.server_words.terms.plain_verbs
