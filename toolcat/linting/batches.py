"""Which built-in rules run in one process, so that what they share is worked out once. This bears only on speed."""

from collections.abc import Sequence

from toolcat.linting.rules import Rule

_NAMES_AND_SUMMARIES = {
    "annotation-contradicts-name",
    "confusable-names",
    "generic-name",
    "hard-to-find",
    "overlapping-tools",
    "summary-lacks-when",
    "summary-missing",
    "summary-says-nothing",
}
_TOKEN_COUNTS = {
    "catalog-token-budget",
    "description-repeats-parameters",
    "hidden-instructions",
    "invisible-characters",
    "repeated-subschemas",
    "summary-describes-parameters",
    "summary-too-long",
    "tool-token-budget",
}
_SCHEMAS = {
    "contradictory-schema",
    "dangling-ref",
    "invalid-schema",
    "schema-over-limit",
    "undefined-required",
    "unsupported-schema",
    "unused-definitions",
}
SLOWEST_FIRST = (_TOKEN_COUNTS, _NAMES_AND_SUMMARIES, {"unknown-tool"}, _SCHEMAS, {"unknown-parameter"})


def batches_of(rules: Sequence[Rule]) -> list[list[Rule]]:
    """Return the rules in batches, the slowest first. A rule that is not listed here is a batch of its own."""
    together = [[rule for rule in rules if rule.id in ids] for ids in SLOWEST_FIRST]
    alone = [[rule] for rule in rules if not any(rule.id in ids for ids in SLOWEST_FIRST)]
    return list(filter(None, together + alone))
