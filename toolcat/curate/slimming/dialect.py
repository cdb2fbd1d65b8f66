"""Removes a `$schema` where the schema means the same under 2020-12, which MCP assumes without one."""

import re

from toolcat.model import Schema
from toolcat.schema.definitions import resolve_reference
from toolcat.schema.keywords import DEFINITIONS, walk_schema
from toolcat.schema.parts import types_of
from toolcat.schema.rewriting import without

_DIALECT = re.compile(r"https?://json-schema\.org/(?:draft-0([467])|draft/(2019-09|2020-12))/schema#?")

# The keywords that each dialect reads otherwise than 2020-12 does, or not at all.
_DIFFER_IN_2019 = frozenset(
    {"prefixItems", "unevaluatedItems", "dependencies", "$recursiveRef", "$recursiveAnchor", "$dynamicRef"}
    | {"$dynamicAnchor", "$anchor", "$id"}
)
# Up to draft 7, `format` may refuse a value; later it only annotates.
_DIFFER_IN_7 = _DIFFER_IN_2019 | {
    "unevaluatedProperties",
    "dependentRequired",
    "dependentSchemas",
    "minContains",
    "maxContains",
}
_DIFFER_IN_7 |= {"format"}
_DIFFER_IN_6 = _DIFFER_IN_7 | {"if"}
_DIFFER_IN_4 = _DIFFER_IN_6 | {"const", "contains", "propertyNames", "exclusiveMinimum", "exclusiveMaximum", "id"}
_DIFFERING = {"2019-09": _DIFFER_IN_2019, "7": _DIFFER_IN_7, "6": _DIFFER_IN_6, "4": _DIFFER_IN_4}

# Up to draft 7, whatever stands beside `$ref` is ignored. That makes no difference for these.
_HARMLESS_BESIDE_REF = frozenset(
    {"$ref", "$schema", "$comment", "title", "description", "default", "examples", *DEFINITIONS}
)


def without_needless_dialect(schema: Schema) -> Schema:
    declared = schema.get("$schema")
    found = _DIALECT.fullmatch(declared) if isinstance(declared, str) else None
    if not found:
        return schema
    dialect = found[1] or found[2]
    return without(schema, "$schema") if dialect == "2020-12" or _means_the_same(schema, dialect) else schema


def _means_the_same(schema: Schema, dialect: str) -> bool:
    parts = dict(walk_schema(schema))
    for keys, part in parts.items():
        if not _DIFFERING[dialect].isdisjoint(part) or isinstance(part.get("items"), list):
            return False
        if keys and "$schema" in part:
            return False
        # In draft 4, 1.0 is no integer.
        if dialect == "4" and "integer" in types_of(part):
            return False
        if "$ref" in part:
            target = resolve_reference(schema, str(part["$ref"]))
            if not target or target[0] not in parts:
                return False
            if dialect != "2019-09" and not _HARMLESS_BESIDE_REF.issuperset(part):
                return False
    return True
