"""Removes the definitions that nothing leads to."""

import json
import re

from toolcat.model import Keys, Schema, compact_json
from toolcat.schema.definitions import definitions_of, references_within, resolve_reference, unused_definitions
from toolcat.schema.keywords import DEFINITIONS, walk_schema

_POINTER = re.compile(r'"#/(?:\$defs|definitions)/[^"\\]++"')


def without_unused_definitions(schema: Schema) -> Schema:
    unused = set(unused_definitions(schema))
    if not unused or _has_scopes(schema):
        return schema
    while unused:
        kept = _without(schema, unused)
        # A broken reference may have been meant for one of them.
        if not all(resolve_reference(schema, reference) for reference in references_within(kept)):
            break
        # Not only `$ref` points at definitions: a discriminator's mapping does too.
        pointers = map(json.loads, set(_POINTER.findall(compact_json(kept))))
        pointers_and_references = {*pointers, *references_within(kept)}
        named = {found[0][:2] for each in pointers_and_references if (found := resolve_reference(schema, each))}
        if unused.isdisjoint(named):
            return kept
        unused -= named
    return schema


def _has_scopes(schema: Schema) -> bool:
    """Whether what a reference means depends on where it stands, or on how it was reached."""
    return any(
        "$dynamicRef" in part or "$recursiveRef" in part or (keys and ("$id" in part or "id" in part))
        for keys, part in walk_schema(schema)
    )


def _without(schema: Schema, unused: set[Keys]) -> Schema:
    kept, defined = dict(schema), definitions_of(schema)
    for home in DEFINITIONS:
        if any(keys[0] == home for keys in unused):
            kept[home] = {keys[1]: value for keys, value in defined.items() if keys[0] == home and keys not in unused}
            if not kept[home]:
                del kept[home]
    return kept
