"""Finds, in one walk, the constructs of a schema that some client refuses or that need a closer look."""

import re
from collections.abc import Callable
from typing import NamedTuple

from toolcat.model import Json, Keys, Schema
from toolcat.schema.keywords import APPLICATORS, subschemas
from toolcat.schema.parts import is_object, listed, optional_names, properties_of, required_names, types_of
from toolcat.targets.limits import Limits

# Keywords that the tests of every run look at. A scalar schema with none of them needs no visit.
_NOTABLE = frozenset({"$ref", "required", "x-mcp-header", "exclusiveMinimum", "exclusiveMaximum"})
_WORTH_A_VISIT = _NOTABLE | APPLICATORS
_SCALARS = ("string", "integer", "boolean", "number", "null", None)


class Construct(NamedTuple):
    kind: str
    keys: Keys
    """Of the subschema that holds it."""
    schema: Schema
    keyword: str


def pattern_features(pattern: Json) -> set[str]:
    features = set()
    # Escapes and classes are consumed whole, so that `\\b` and `[(?=]` are not mistaken.
    for token in re.findall(r"\\.|\[(?:\\.|[^\]\\])*+\]?|\(\?<?[=!]", pattern) if isinstance(pattern, str) else ():
        if token[0] == "(":
            features.add("lookaround")
        elif token[0] == "\\" and token[1] in "123456789kbB":
            features.add("word boundary" if token[1] in "bB" else "backreference")
    return features


def _all_of_has_reference(schema: Schema) -> bool:
    branches = listed(schema, "allOf")
    return len(branches) > 1 and any(isinstance(branch, dict) and "$ref" in branch for branch in branches)


# By the name of the limit: the keyword to point at, and a test of a schema against the limit's value.
_TESTS: dict[str, tuple[str, Callable[[Schema, Json], object]]] = {
    "open-object": ("additionalProperties", lambda s, _: is_object(s) and s.get("additionalProperties") is not False),
    "optional-property": ("required", lambda s, _: "properties" in s and optional_names(s)),
    "union-beside-type": ("anyOf", lambda s, _: "anyOf" in s and ("type" in s or "properties" in s)),
    "all-of-ref": ("allOf", lambda s, _: _all_of_has_reference(s)),
    "complex-enum": ("enum", lambda s, _: any(isinstance(value, dict | list) for value in listed(s, "enum"))),
    "non-string-enum": ("enum", lambda s, _: any(not isinstance(value, str) for value in listed(s, "enum"))),
    "type-list": ("type", lambda s, _: isinstance(s.get("type"), list)),
    "min-items": ("minItems", lambda s, most: isinstance(s.get("minItems"), int) and s["minItems"] > most),
    "pattern-features": ("pattern", lambda s, refused: "pattern" in s and pattern_features(s["pattern"]) & {*refused}),
}
TESTED_KINDS = frozenset(_TESTS)


class ConstructFinder:
    """Remembers subschemas by identity, since tools converted from OpenAPI share them. Keep the schemas alive."""

    def __init__(self, limits: Limits) -> None:
        self._tests = [(kind, *test, limits[kind][0].value) for kind, test in _TESTS.items() if limits[kind]]
        self._refused = frozenset(keyword for limit in limits["keywords"] for keyword in limit.value)
        self._visits_all = bool(self._tests or self._refused)
        self._found: dict[int, list[Construct]] = {}

    def find(self, schema: Schema) -> list[Construct]:
        if (known := self._found.get(id(schema))) is not None:
            return known
        found = self._own(schema)
        for keyword in [keyword for keyword in schema if keyword in APPLICATORS]:
            value = schema[keyword]
            if keyword == "properties" and type(value) is dict:
                children = [
                    (("properties", name), child)
                    for name, child in value.items()
                    if type(child) is dict
                    and (self._visits_all or child.get("type") not in _SCALARS or not _WORTH_A_VISIT.isdisjoint(child))
                ]
            else:
                children = list(subschemas({keyword: value}))  # type: ignore[arg-type]
            for step, child in children:
                if inner := self.find(child):
                    found += [Construct(kind, step + keys, holder, word) for kind, keys, holder, word in inner]
        if schema:
            self._found[id(schema)] = found
        return found

    def _own(self, schema: Schema) -> list[Construct]:
        found = []
        if "items" not in schema:
            if "array" in types_of(schema):
                found.append(("array-without-items", "items"))
        elif type(schema["items"]) is list:
            found.append(("old-dialect", "items"))
        if "required" in schema:
            properties = properties_of(schema)
            if [name for name in required_names(schema) if name not in properties]:
                found.append(("undefined-required", "required"))
        if isinstance(schema.get("$ref"), str):
            found.append(("reference", "$ref"))
        if "x-mcp-header" in schema:
            found.append(("header", "x-mcp-header"))
        for bound in ("exclusiveMinimum", "exclusiveMaximum"):
            if type(schema.get(bound)) is bool:
                found.append(("old-dialect", bound))
        if self._visits_all:
            found += [(kind, keyword) for kind, keyword, test, value in self._tests if test(schema, value)]
            found += [("keywords", keyword) for keyword in schema if keyword in self._refused]
        return [Construct(kind, (), schema, keyword) for kind, keyword in found] if found else []
