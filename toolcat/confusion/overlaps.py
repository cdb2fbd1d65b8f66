"""Tools of one server whose scopes may overlap. These are candidates; `likelihood` weighs them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from operator import attrgetter

from toolcat.confusion.pairs import CROWD, Pair, are_opposed, bucketed, refer_to_each_other, sharing
from toolcat.confusion.profiles import Profile, parameter_key

_MOST_NOUNS = 7
_BROAD = ("update", "manage")
_NOT_CHANGES = ("read", "create", "delete")


def list_and_search_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    finders = (profile for profile in profiles if profile.action in ("list", "search") and profile.nouns)
    for one, other in sharing(finders, lambda profile: (profile.namespace, profile.nouns, profile.head)):
        if one.action != other.action:
            lister, searcher = (one, other) if one.action == "list" else (other, one)
            yield Pair(lister, searcher, "list-search", False)


def batch_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    def key(profile: Profile) -> Hashable:
        return profile.namespace, profile.name.action, profile.nouns, profile.name.manner

    for one, other in sharing(profiles, key):
        single, batch = sorted((one, other), key=lambda profile: (profile.name.batch, profile.name.plural))
        marked = batch.name.batch and "all" not in batch.name.words
        many = marked or (batch.name.plural and not single.name.plural and batch.family != "read")
        alike = many and not single.name.batch and single.name.verb and single.name.verb == batch.name.verb
        if alike and (not batch.speaks_of_many or _takes_a_list_of(batch, single)):
            yield Pair(single, batch, "batch", False)


def _takes_a_list_of(batch: Profile, single: Profile) -> bool:
    """Whether the schemas show that a batch of one would do the single tool's job."""
    for name, schema in batch.tool.parameters.items():
        if isinstance(schema, dict) and schema.get("type") == "array":
            fields = schema["items"].get("properties") if isinstance(schema.get("items"), dict) else None
            if single.parameters & set(map(parameter_key, [name, *(fields if isinstance(fields, dict) else ())])):
                return True
    return False


def same_summary_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Summaries that are the same but for word forms, synonyms and filler."""
    described = [profile for profile in profiles if profile.lead_terms]
    for one, other in sharing(described, lambda profile: (profile.lead_action, _said(profile))):
        if one.tool.name == other.tool.name or are_opposed(one, other) or one.terms != other.terms:
            continue
        if one.family != other.family and one.name.action and other.name.action:
            continue
        identical = one.summary.lower().rstrip(".") == other.summary.lower().rstrip(".")
        if identical or (
            one.action == other.action and one.namespace == other.namespace and one.lead_objects == other.lead_objects
        ):
            sure = identical and one.namespace == other.namespace and not refer_to_each_other(one, other)
            yield Pair(one, other, "same-summary", sure)


def _said(profile: Profile) -> frozenset[str]:
    return profile.lead_terms - profile.server_words.terms.plain_verbs


def variant_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """A name that is another with one or two more nouns, or with a manner."""
    by_nouns: dict[Hashable, dict[frozenset[str], list[Profile]]] = defaultdict(dict)
    for profile in profiles:
        by_nouns[profile.namespace, profile.family].setdefault(profile.nouns, []).append(profile)
    for specific in profiles:
        nouns, alike = specific.nouns, by_nouns[specific.namespace, specific.family]
        if len(nouns) > _MOST_NOUNS or (len(alike) == 1 and not specific.name.manner):
            continue
        ordered = sorted(nouns)
        for extra in ((), *zip(ordered), *combinations(ordered, 2)):
            generals = alike.get(nouns.difference(extra))
            for general in generals if generals and len(generals) <= CROWD else ():
                if _is_variant(general, specific, extra) and not are_opposed(general, specific):
                    yield Pair(general, specific, "variant", False, (*extra, *specific.name.manner))


def _is_variant(general: Profile, specific: Profile, extra: tuple[str, ...]) -> bool:
    if not extra:
        # `by_name` and `by_address` tell each other apart.
        return not general.name.manner and bool(specific.name.manner)
    # `add_list_to_board` adds no board.
    return general.head in specific.objects if general.nouns else general.action == specific.action


def covered_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """One tool's summary speaks of everything that another is named for."""
    for neighbours in bucketed(profiles, attrgetter("namespace")).values():
        saying: dict[str, list[Profile]] = defaultdict(list)
        for profile in neighbours:
            for term in profile.lead_terms | profile.name_terms:
                saying[term].append(profile)
        for specific in neighbours:
            wanted = specific.subject_terms
            generals = min(map(saying.__getitem__, sorted(wanted)), key=len, default=())
            for general in generals if len(generals) <= CROWD else ():
                missing = wanted - general.name_terms
                if missing and missing <= general.lead_terms and _claims(general, specific):
                    yield Pair(general, specific, "covered", False, (specific.name.head,))


def _claims(general: Profile, specific: Profile) -> bool:
    if specific.head in general.name.scope:
        return False
    alike = general.family == specific.family or (general.action in _BROAD and specific.family not in _NOT_CHANGES)
    return (alike or specific.action in general.lead_actions) and not are_opposed(general, specific)


def neighbouring_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Names that differ in one part, where one side of the difference can stand for the other."""
    for one, other in sharing(profiles, lambda profile: (profile.namespace, profile.head) if profile.head else None):
        if one.action == other.action:
            if one.action and not (one.nouns <= other.nouns or other.nouns <= one.nouns or are_opposed(one, other)):
                yield _similar(one, other)
            continue
        for general, specific in ((one, other), (other, one)):
            narrower = general.server_words.lexicon.narrower_actions.get(general.action, ())
            if specific.action in narrower and general.nouns <= specific.nouns and not are_opposed(one, other):
                yield Pair(general, specific, "similar", False)
    yield from _broad_object_pairs(profiles)


def _similar(one: Profile, other: Profile) -> Pair:
    general, specific = sorted((one, other), key=lambda profile: (len(profile.nouns), profile.tool.id))
    return Pair(general, specific, "similar", False)


def _broad_object_pairs(profiles: Sequence[Profile]) -> Iterator[Pair]:
    """Yield names where one has a broad noun for the other's narrow one, as `attach_file` has for `attach_image`."""
    by_action = bucketed(profiles, lambda profile: (profile.namespace, profile.action, len(profile.nouns)))
    for general in profiles:
        if len(general.nouns) > 1 and len(broad := general.nouns & general.server_words.lexicon.broad_objects) == 1:
            alike = by_action[general.namespace, general.action, len(general.nouns)]
            for specific in alike if len(alike) <= CROWD * 4 else ():
                if general.nouns - specific.nouns == broad:
                    yield Pair(general, specific, "similar", False)
