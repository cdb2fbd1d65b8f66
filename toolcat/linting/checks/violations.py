"""What the checks of client limits share: hits that name their targets, and names for subschemas."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, wraps
from typing import NamedTuple

from toolcat.linting.checks.base import Hit, Options, ToolPart
from toolcat.linting.checks.context import Context
from toolcat.model import Keys, Location, Severity, Tool
from toolcat.schema.validity import place_in_words
from toolcat.targets.limits import Limit, gravest, labels

TARGET_PLACEHOLDERS = ("targets", "all_targets")


class Violation(NamedTuple):
    """One fault, and every limit that it breaks."""

    parts: list[ToolPart]
    kind: str
    limits: Sequence[Limit]
    values: Mapping[str, object] = {}
    severity: Severity | None = None


def with_targets(run: Callable[[Context, Options], Iterable[Violation]]) -> Callable[[Context, Options], Iterator[Hit]]:
    """Make hits of a check's violations, each at the severity of the gravest limit that it breaks.

    `{targets}` names who sets those limits. `{all_targets}` does so for all the hits that may merge into one finding.
    """

    @wraps(run)
    def hits(context: Context, options: Options) -> Iterator[Hit]:
        targets_of = cache(labels)
        graded = [(violation, _severity(violation)) for violation in run(context.without_skills, options)]
        broken: dict[tuple[str, Severity | None], dict[Limit, None]] = defaultdict(dict)
        for violation, severity in graded:
            broken[violation.kind, severity].update(dict.fromkeys(violation.limits))
        all_targets = {group: labels(limits) for group, limits in broken.items()}
        for violation, severity in graded:
            targets = {
                "targets": targets_of(tuple(violation.limits)) if violation.limits else "",
                "all_targets": all_targets[violation.kind, severity],
            }
            yield Hit(violation.parts, violation.kind, {**violation.values, **targets}, severity)

    return hits


def _severity(violation: Violation) -> Severity | None:
    if violation.severity or not violation.limits:
        return violation.severity
    return gravest(violation.limits).severity


class SubschemaNames:
    """Gives a subschema that several operations share one name, so that its fault is one finding."""

    def __init__(self) -> None:
        self._names: dict[Location, str] = {}

    def of(self, tool: Tool, field: str, keys: Keys) -> str:
        if tool.format == "openapi" and keys:
            return self._names.setdefault(tool.locate(field, *keys), place_in_words(keys))
        return place_in_words(keys) + (" in `outputSchema`" if field == "outputSchema" else "")
