"""The parts of one schema object, read so that a malformed part counts as absent."""

from toolcat.model import Json, Schema


def types_of(schema: Schema) -> list[Json]:
    declared = schema.get("type")
    return declared if isinstance(declared, list) else [declared]


def listed(schema: Schema, keyword: str) -> list[Json]:
    """Return a keyword's list; empty if it is absent or no list."""
    value = schema.get(keyword)
    return value if isinstance(value, list) else []


def properties_of(schema: Schema) -> Schema:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def required_names(schema: Schema) -> list[str]:
    return [name for name in listed(schema, "required") if isinstance(name, str)]


def optional_names(schema: Schema) -> list[str]:
    required = set(required_names(schema))
    return [name for name in properties_of(schema) if name not in required]


def is_object(schema: Schema) -> bool:
    return "object" in types_of(schema) or "properties" in schema


def is_number(value: Json) -> bool:
    return type(value) in (int, float)
