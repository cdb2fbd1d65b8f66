"""The batches in which rules are shared among processes."""

from itertools import chain

from toolcat.linting.batches import SLOWEST_FIRST, batches_of
from toolcat.linting.rules import built_in_rules


def test_every_rule_is_in_one_batch_and_every_listed_rule_exists():
    rules = built_in_rules()
    assert sorted(rule.id for rule in chain.from_iterable(batches_of(list(rules.values())))) == sorted(rules)
    assert set(chain.from_iterable(SLOWEST_FIRST)) <= rules.keys()
