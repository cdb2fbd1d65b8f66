"""Gemini's `Schema`, a subset of OpenAPI 3.0 in protocol buffers' spelling, to JSON Schema."""

import re

from toolcat.model import Json, Key, Location, Origin

_TYPES = frozenset({"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"})
_COUNTS = frozenset(end + what for end in ("min", "max") for what in ("Items", "Length", "Properties"))
_RESPELLED = {
    re.sub("[A-Z]", r"_\g<0>", keyword).lower(): keyword
    for keyword in (*_COUNTS, "anyOf", "additionalProperties", "propertyOrdering")
} | {"type_": "type", "format_": "format", "ref": "$ref", "defs": "$defs"}


def is_gemini_schema(value: Json) -> bool:
    return isinstance(value, dict) and value.get("type") == "OBJECT"


def to_json_schema(value: Json, location: Location) -> tuple[Json, Origin]:
    """The schema with its keys in the order written, and where each part of it was written."""
    if not isinstance(value, dict):
        return value, Origin(location)
    # An SDK's dump spells out every unset field as null.
    is_dump = any(member is None for key, member in value.items() if key != "default")
    schema: dict[str, Json] = {}
    moved: dict[Key, Origin] = {}
    for written, member in value.items():
        if (member is None and is_dump) or written == "nullable" or (written, member) == ("type", "TYPE_UNSPECIFIED"):
            continue
        keyword: str = _RESPELLED.get(written) or written
        schema[keyword], moved[keyword] = _keyword(keyword, member, location.child(written))
    if value.get("nullable") is True:
        _allow_null(schema)
    return schema, Origin(location, moved)


def _keyword(keyword: str, value: Json, location: Location) -> tuple[Json, Origin]:
    if keyword in ("items", "additionalProperties"):
        return to_json_schema(value, location)
    if keyword in ("properties", "$defs") and isinstance(value, dict):
        members = {name: to_json_schema(member, location.child(name)) for name, member in value.items()}
        moved: dict[Key, Origin] = {name: origin for name, (_, origin) in members.items()}
        return {name: schema for name, (schema, _) in members.items()}, Origin(location, moved)
    if keyword == "anyOf" and isinstance(value, list):
        branches = [to_json_schema(branch, location.child(number)) for number, branch in enumerate(value)]
        moved = {number: origin for number, (_, origin) in enumerate(branches)}
        return [schema for schema, _ in branches], Origin(location, moved)
    if isinstance(value, str):
        if keyword == "type" and value in _TYPES:
            value = value.lower()
        elif keyword in _COUNTS and re.fullmatch("[0-9]{1,19}", value):
            value = int(value)  # Protocol buffers write 64-bit numbers as strings.
        elif keyword == "$ref":
            value = value.replace("#/defs/", "#/$defs/", 1)
    return value, Origin(location)


def _allow_null(schema: dict[str, Json]) -> None:
    if isinstance(schema.get("type"), str) and schema["type"] != "null":
        schema["type"] = [schema["type"], "null"]
    elif isinstance(schema.get("anyOf"), list) and {"type": "null"} not in schema["anyOf"]:
        schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]
