"""Says what a scored pair is: a warning, a note or nothing, and the kind that describes it."""

import re

from toolcat.confusion.clusters import NAME_KINDS
from toolcat.confusion.pairs import Pair, own_words
from toolcat.confusion.profiles import Profile

# Both were chosen by cross-validation, whose figures `benchmarks/fit_confusion.py` prints.
LEAST_FOR_NOTE = 0.28
LEAST_FOR_WARNING = 0.5

_EVIDENT_KINDS = frozenset({*NAME_KINDS, "same-summary", "umbrella-action", "umbrella-parameter"})
_ONE_OR_MANY = re.compile(r"\bor (?:more|many|multiple|several)\b", re.I)


def explained(pair: Pair, score: float) -> Pair | None:
    """Return the pair as it is reported, if it is. A warning needs both a sure kind and a high score."""
    if score < LEAST_FOR_NOTE and not _is_evident(pair):
        return None
    if pair.kind == "similar":
        pair = _described(pair)
    return pair._replace(sure=pair.sure and score >= LEAST_FOR_WARNING, score=score)


def _is_evident(pair: Pair) -> bool:
    """Whether the likeness can be seen in the tools themselves, so that a low score leaves it as a note."""
    one, other = pair.first, pair.second
    if pair.kind == "list-search":
        return not any(own_words(one, other))
    if pair.kind == "similar" and (_is_batch(one, other) or _is_batch(other, one)):
        # A batch form is an ordinary sibling, unless one of the two takes both one and many.
        return any(_ONE_OR_MANY.search(each.claim) for each in (one, other))
    return pair.kind in _EVIDENT_KINDS


def _described(pair: Pair) -> Pair:
    """Return a pair of neighbours under a more telling kind, if one fits."""
    for general, specific in ((pair.first, pair.second), (pair.second, pair.first)):
        if _is_batch(general, specific):
            return Pair(general, specific, "batch", False)
        if _is_variant(general, specific):
            extra = (*sorted(specific.nouns - general.nouns), *specific.name.manner)
            return Pair(general, specific, "variant", False, extra)
        if _claims(general, specific):
            return Pair(general, specific, "covered", False, (specific.name.head,))
    return pair


def _is_batch(single: Profile, batch: Profile) -> bool:
    is_marked = batch.name.batch and "all" not in batch.name.words and not single.name.batch
    return is_marked and single.name.action == batch.name.action and single.nouns == batch.nouns


def _is_variant(general: Profile, specific: Profile) -> bool:
    """Whether one name is the other with more nouns, or with a manner."""
    if general.family != specific.family:
        return False
    if general.nouns == specific.nouns:
        return bool(specific.name.manner) and not general.name.manner
    return general.nouns < specific.nouns


def _claims(general: Profile, specific: Profile) -> bool:
    """Whether one tool's summary speaks of everything that the other is named for."""
    missing = specific.subject_terms - general.name_terms
    acts_alike = general.family == specific.family or specific.action in general.lead_actions
    return acts_alike and bool(missing) and missing <= general.lead_terms
