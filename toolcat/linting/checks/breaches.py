"""What the checks of client limits share: hits that name their targets, and names for places in schemas."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, wraps
from typing import NamedTuple

from toolcat.linting.checks.base import Context, Hit, Options, Place
from toolcat.model import Keys, Location, Severity, Tool
from toolcat.schema.validity import place_in_words
from toolcat.targets.limits import Limit, gravest, labels


class Breach(NamedTuple):
    """One fault, and every limit that it breaks."""

    places: list[Place]
    kind: str
    limits: Sequence[Limit]
    values: Mapping[str, object] = {}
    severity: Severity | None = None


def naming_targets(run: Callable[[Context, Options], Iterable[Breach]]) -> Callable[[Context, Options], Iterator[Hit]]:
    """Gives each breach its severity, its `{targets}`, and the `{all_targets}` of those it may be merged with."""

    @wraps(run)
    def hits(context: Context, options: Options) -> Iterator[Hit]:
        judge = cache(lambda limits: (gravest(limits).severity, labels(limits)) if limits else (None, ""))
        judged = []
        broken: dict[tuple[str, Severity | None], dict[Limit, None]] = defaultdict(dict)
        for breach in run(context.without_skills, options):
            severity, targets = judge(tuple(breach.limits))
            judged.append((breach, breach.severity or severity, targets))
            broken[breach.kind, breach.severity or severity].update(dict.fromkeys(breach.limits))
        everyone = {group: labels(limits) for group, limits in broken.items()}
        for breach, severity, targets in judged:
            values = {**breach.values, "targets": targets, "all_targets": everyone[breach.kind, severity]}
            yield Hit(breach.places, breach.kind, values, severity)

    return hits


class PlaceNames:
    """Gives a subschema that several operations share one name, so that its fault is one finding."""

    def __init__(self) -> None:
        self._names: dict[Location, str] = {}

    def of(self, tool: Tool, field: str, keys: Keys) -> str:
        if tool.format == "openapi" and keys:
            return self._names.setdefault(tool.locate(field, *keys), place_in_words(keys))
        return place_in_words(keys) + (" in `outputSchema`" if field == "outputSchema" else "")
