"""What the checks of client limits share: one walk of each schema, and hits that name their targets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, wraps
from typing import NamedTuple
from weakref import WeakKeyDictionary

from toolcat.analysis.constructs import Construct, ConstructFinder
from toolcat.analysis.targets import PROTOCOL, Limit, gravest, labels, limits_for
from toolcat.analysis.validity import place_in_words
from toolcat.checks.base import Context, Hit, Options, Place
from toolcat.model import Json, Keys, Location, Severity, Tool

SCHEMA_FIELDS = ("inputSchema", "outputSchema")

Found = list[tuple[Tool, str, list[Construct]]]

# A context cannot be hashed, so the last walk is kept under its tokenizer, and goes when the run does.
_walked: WeakKeyDictionary[object, tuple[object, tuple[str, ...], Found]] = WeakKeyDictionary()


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


def schemas_of(tool: Tool, context: Context) -> tuple[Json, Json]:
    """What the tool has in each of `SCHEMA_FIELDS`."""
    given = tool.definition.get("inputSchema")
    return context.schemas[tool] if isinstance(given, dict) else given, tool.definition.get("outputSchema")


def constructs(context: Context) -> Found:
    """Each schema that holds any construct of note, with its tool and field."""
    tools, targets, found = _walked.get(context.tokenizer, (None, (), []))
    if tools is not context.tools or targets != context.targets:
        finders = ConstructFinder(limits_for(context.targets)), ConstructFinder(limits_for((PROTOCOL,)))
        found = [
            (tool, field, inside)
            for tool in context.tools
            for field, finder, schema in zip(SCHEMA_FIELDS, finders, schemas_of(tool, context), strict=True)
            if isinstance(schema, dict) and (inside := finder.find(schema))
        ]
        _walked[context.tokenizer] = context.tools, context.targets, found
    return found


class PlaceNames:
    """Gives a subschema that several operations share one name, so that its fault is one finding."""

    def __init__(self) -> None:
        self._names: dict[Location, str] = {}

    def of(self, tool: Tool, field: str, keys: Keys) -> str:
        if tool.format == "openapi" and keys:
            return self._names.setdefault(tool.locate(field, *keys), place_in_words(keys))
        return place_in_words(keys) + (" in `outputSchema`" if field == "outputSchema" else "")
