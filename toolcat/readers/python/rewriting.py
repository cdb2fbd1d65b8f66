"""What frameworks do to a schema once Pydantic has made it."""

from collections.abc import Iterator

from toolcat.model import Json
from toolcat.readers.python.machine import Machine
from toolcat.readers.python.schemas import Schema, unknown_schema
from toolcat.readers.source.drafts import UNKNOWN

_BY_NAME = ("properties", "$defs")
_LISTED = ("anyOf", "oneOf", "allOf", "prefixItems")
_SINGLE = ("items", "additionalProperties")
_MAX_INLINED = 2_000


class _CannotInlineError(Exception):
    """A definition refers to itself, or inlining it would make the schema too large."""

    def __init__(self, is_recursive: bool) -> None:
        self.is_recursive = is_recursive


def subschemas(schema: Json) -> Iterator[Schema]:
    """Yield a schema and all that are inside it."""
    if not isinstance(schema, dict):
        return
    yield schema
    for key, value in list(schema.items()):
        if key in _BY_NAME and isinstance(value, dict):
            inner = list(value.values())
        elif key in _LISTED and isinstance(value, list):
            inner = value
        else:
            inner = [value] if key in _SINGLE else []
        for each in inner:
            yield from subschemas(each)


def properties_of(schema: Schema) -> dict[str, Schema]:
    properties = schema.get("properties")
    named = properties.items() if isinstance(properties, dict) else []
    return {name: each for name, each in named if isinstance(each, dict)}


def inlined(schema: Schema, machine: Machine) -> Schema:
    """Return a schema with each definition in place of the references to it. A recursive one stays as it is."""
    definitions = schema.get("$defs")
    if not isinstance(definitions, dict):
        return schema
    left = _MAX_INLINED

    def expand(value: Json, within: tuple[str, ...]) -> Json:
        nonlocal left
        if isinstance(value, list):
            return [expand(item, within) for item in value]
        if not isinstance(value, dict):
            return value
        left -= 1
        machine.spend()
        name = str(value.get("$ref")).removeprefix("#/$defs/")
        if name in within or left < 0:
            raise _CannotInlineError(is_recursive=name in within)
        if name not in definitions:
            return {key: expand(item, within) for key, item in value.items()}
        return expand(definitions[name], (*within, name)) | {key: item for key, item in value.items() if key != "$ref"}

    try:
        result: Schema = expand({key: value for key, value in schema.items() if key != "$defs"}, ())
    except _CannotInlineError as error:
        return schema if error.is_recursive else unknown_schema()
    return result


def remove_titles(schema: Schema) -> None:
    for each in subschemas(schema):
        each.pop("title", None)


def make_strict(schema: Schema) -> None:
    """Close every object and require all its properties, as OpenAI's strict mode demands."""
    for each in subschemas(schema):
        if each.get("type") == "object":
            each.setdefault("additionalProperties", False)
        if isinstance(each.get("properties"), dict):
            each["required"] = list(each["properties"])
        if each.get("default", UNKNOWN) is None:
            del each["default"]
        name = str(each.get("$ref")).removeprefix("#/$defs/")
        target = schema.get("$defs", {}).get(name)
        # Strict mode allows nothing beside a reference. Only the enums are sure not to lead back here.
        if len(each) > 1 and isinstance(target, dict) and "enum" in target:
            del each["$ref"]
            each.update(target | each)


def in_protocol_order(schema: Json) -> Json:
    """Return a schema as the SDK's second version sends it, in the newest protocol: with `type` first."""
    if not isinstance(schema, dict):
        return schema
    return {key: schema[key] for key in ("$schema", "type") if key in schema} | schema
