"""Finds the keywords of a schema that cannot all hold."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from toolcat.display.wording import listing, shorten
from toolcat.model import Json, Keys, Schema
from toolcat.schema.keywords import APPLICATORS, subschemas
from toolcat.schema.parts import is_number, listed, types_of
from toolcat.schema.rejection import Judge, Rejection, fits_type, in_words, types_in_words

# Each lower and upper bound, with the types that they bear on.
_RANGES = {
    ("minimum", "maximum"): ("number", "integer"),
    ("minimum", "exclusiveMaximum"): ("number", "integer"),
    ("exclusiveMinimum", "maximum"): ("number", "integer"),
    ("exclusiveMinimum", "exclusiveMaximum"): ("number", "integer"),
    ("minLength", "maxLength"): ("string",),
    ("minItems", "maxItems"): ("array",),
    ("minContains", "maxContains"): ("array",),
    ("minProperties", "maxProperties"): ("object",),
}
_UPPER_BOUNDS = frozenset(upper for _, upper in _RANGES)
_CLAIMS = frozenset({"enum", "const", "default", "example", "examples"}) | _UPPER_BOUNDS
_WORTH_A_VISIT = _CLAIMS | APPLICATORS
# A subschema under these is a test that is allowed to fail.
_TESTS = ("not", "if")


class Contradiction(NamedTuple):
    kind: str
    keyword: str
    values: dict[str, object]


class ContradictionFinder:
    """Finds contradictions at any depth.

    It remembers subschemas by identity, since tools from OpenAPI share them, so the caller must keep the schemas alive.
    """

    def __init__(self) -> None:
        self._suspects: dict[int, dict[int, tuple[Keys, Schema]]] = {}
        self._sound: set[int] = set()

    def find(self, root: Schema) -> Iterator[tuple[Keys, Contradiction]]:
        """Yield each contradiction with the keys of the subschema that holds it."""
        for keys, schema in self._suspects_in(root).values():
            if id(schema) in self._sound:
                continue
            judge = Judge(root)
            found = [*_impossible_choices(schema), *_empty_ranges(schema)] or list(_rejected_values(schema, judge))
            # A reference may mean something else under another root.
            if not found and not judge.references_followed:
                self._sound.add(id(schema))
            yield from ((keys, each) for each in found)

    def _suspects_in(self, schema: Schema) -> dict[int, tuple[Keys, Schema]]:
        """Return the subschemas that give values or bounds, by identity, each with the first keys that lead to it."""
        if (known := self._suspects.get(id(schema))) is not None:
            return known
        found: dict[int, tuple[Keys, Schema]] = {} if _CLAIMS.isdisjoint(schema) else {id(schema): ((), schema)}
        for step, child in subschemas(schema):
            if step[0] not in _TESTS and not _WORTH_A_VISIT.isdisjoint(child):
                for identity, (keys, suspect) in self._suspects_in(child).items():
                    found.setdefault(identity, (step + keys, suspect))
        self._suspects[id(schema)] = found
        return found


def rejection_in_words(value: Json, rejection: Rejection) -> dict[str, object]:
    """Return a rejected value and the reason, as a message shows them."""
    subject = f"its `{shorten('/'.join(map(str, rejection.keys)), 60)}`" if rejection.keys else "it"
    return {"value": in_words(value), "reason": f"{subject} {rejection.reason}"}


def _impossible_choices(schema: Schema) -> Iterator[Contradiction]:
    if schema.get("enum") == []:
        yield Contradiction("empty-enum", "enum", {})
    choices = {"enum": listed(schema, "enum"), "const": [schema["const"]] if "const" in schema else []}
    for keyword, values in choices.items():
        misfits = [value for value in values if not fits_type(value, schema)]
        if len(misfits) < len(values):
            # Generators add null to the enum of whatever is optional.
            misfits = [value for value in misfits if value is not None]
        if misfits:
            is_for_items = "array" in types_of(schema) and not any(isinstance(value, list) for value in values)
            said: dict[str, object] = {
                "keyword": keyword,
                "value": listing(map(in_words, misfits)),
                "type": types_in_words(schema),
            }
            yield Contradiction("enum-beside-array" if is_for_items else "enum-type", keyword, said)


def _empty_ranges(schema: Schema) -> Iterator[Contradiction]:
    if _UPPER_BOUNDS.isdisjoint(schema):
        return
    for (lower, upper), types in _RANGES.items():
        applies = "type" not in schema or any(name in types for name in types_of(schema))
        if applies and _is_empty_range(schema, lower, upper):
            bounds = f"`{lower}: {schema[lower]}` and `{upper}: {schema[upper]}`"
            yield Contradiction("bounds", lower, {"bounds": bounds})
            return


def _is_empty_range(schema: Schema, lower: str, upper: str) -> bool:
    low, high = schema.get(lower), schema.get(upper)
    if not _is_finite(low) or not _is_finite(high):
        return False
    # Draft 4 makes a bound exclusive with a boolean beside it.
    excludes_low = lower == "exclusiveMinimum" or (lower == "minimum" and schema.get("exclusiveMinimum") is True)
    excludes_high = upper == "exclusiveMaximum" or (upper == "maximum" and schema.get("exclusiveMaximum") is True)
    return _holds_nothing(low, high, excludes_low, excludes_high, types_of(schema))


def _is_finite(value: Json) -> bool:
    return is_number(value) and -math.inf < value < math.inf


def _holds_nothing(low: Json, high: Json, excludes_low: bool, excludes_high: bool, types: list[Json]) -> bool:
    if "integer" in types and "number" not in types:
        least = math.floor(low) + 1 if excludes_low else math.ceil(low)
        greatest = math.ceil(high) - 1 if excludes_high else math.floor(high)
        return bool(least > greatest)
    return bool(low > high or (low == high and (excludes_low or excludes_high)))


def _rejected_values(schema: Schema, judge: Judge) -> Iterator[Contradiction]:
    if "default" in schema and (rejection := judge.rejection(default := schema["default"], schema)):
        kind = "null-default" if default is None else "default"
        yield Contradiction(kind, "default", rejection_in_words(default, rejection))
    examples = {"examples": listed(schema, "examples"), "example": [schema.get("example")]}
    for keyword, values in examples.items():
        for value in values:
            if value is not None and (rejection := judge.rejection(value, schema)):
                yield Contradiction("example", keyword, rejection_in_words(value, rejection))
                return
