"""How likely a doubtful pair is to confuse, by a logistic model that `benchmarks/fit_confusion.py` fits."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from toolcat.confusion.pairs import Pair, count_own_words, refer_to_each_other

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHED_KINDS = ("variant", "covered", "similar")


class Model(NamedTuple):
    weights: dict[str, float]
    bias: float
    threshold: float

    def accepts(self, features: dict[str, float]) -> bool:
        score = self.bias + sum(map(mul, map(self.weights.__getitem__, features), features.values()))
        return 1 / (1 + math.exp(-score)) >= self.threshold


@cache
def shipped_model() -> Model:
    fitted = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return Model(fitted["weights"], fitted["bias"], fitted["threshold"])


def features_of(pairs: Iterable[Pair]) -> Iterator[dict[str, float]]:
    """Return each pair's features. They are structural: none depends on which words a server uses."""
    pairs = list(pairs)
    families = Counter((pair.first.namespace, pair.difference) for pair in pairs)
    fans = Counter(pair.first for pair in pairs)
    return (_features(pair, families[pair.first.namespace, pair.difference], fans[pair.first]) for pair in pairs)


def _features(pair: Pair, family: int, fan: int) -> dict[str, float]:
    general, specific = pair.first, pair.second
    terms, common = general.server_words.terms, general.server_words.common_terms
    lexicon = general.server_words.lexicon
    extra = {terms[noun] for noun in specific.nouns - general.nouns} - {""}
    return {
        "covered": pair.kind == "covered",
        "similar": pair.kind == "similar",
        "narrower_action": specific.action in lexicon.narrower_actions.get(general.action, ()),
        "get_against_list": {general.action, specific.action} == {"get", "list"},
        "vague_general": not general.nouns and general.action == specific.action,
        "name_overlap": _overlap(general.name_terms, specific.name_terms, common),
        "specific_has_scope": bool(specific.name.scope),
        "specific_has_manner": bool(specific.name.manner),
        "same_action": general.action == specific.action,
        "same_head": general.head == specific.head,
        "same_lead_object": bool(general.lead_objects & specific.lead_objects),
        "reads": general.family == "read",
        "extra_nouns": len(specific.nouns - general.nouns),
        "general_mentions_extra": bool(extra) and extra <= general.lead_terms,
        "general_claims_head": specific.head != general.head and specific.head in general.lead_objects,
        "specific_claims_head": specific.head != general.head and general.head in specific.lead_objects,
        "mutual_claim": general.subject_terms <= specific.lead_terms and specific.subject_terms <= general.lead_terms,
        "edition": bool(general.name.editions or specific.name.editions),
        "summary_overlap": _overlap(general.lead_terms, specific.lead_terms, common),
        "parameter_overlap": _overlap(general.parameters, specific.parameters),
        "specific_own_words": min(count_own_words(specific, general), 4) / 4,
        "cross_reference": refer_to_each_other(general, specific),
        "specific_is_a_resource": general.nouns != specific.nouns
        and math.log(specific.server_words.tools_by_nouns[specific.nouns]),
        "family_size": math.log(family),
        "fan_out": math.log(fan),
    }


def _overlap(one: Set[str], other: Set[str], ignored: Set[str] = frozenset()) -> float:
    shared = len((one & other) - ignored)
    return shared / len((one | other) - ignored) if shared else 0.0
