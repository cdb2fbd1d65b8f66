"""Validates schemas against their metaschema: jsonschema-rs decides, and jsonschema explains the few that fail."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from toolcat.display.wording import shorten
from toolcat.model import Json, Keys, compact_json
from toolcat.schema.keywords import subschemas, walk_schema

_DIALECTS = {
    "draft-04": "http://json-schema.org/draft-04/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema#",
    "draft-07": "http://json-schema.org/draft-07/schema#",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "2020-12": "https://json-schema.org/draft/2020-12/schema",
}
DEFAULT_DIALECT = "2020-12"
_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
_INTENDED_TYPES = {
    "str": "string",
    "text": "string",
    "int": "integer",
    "long": "integer",
    "float": "number",
    "double": "number",
    "bool": "boolean",
    "list": "array",
    "tuple": "array",
    "dict": "object",
    "map": "object",
    "none": "null",
    **{name: name for name in _TYPES},
}


class SchemaFault(NamedTuple):
    keys: Keys
    value: Json
    kind: str
    values: dict[str, object]
    holder: Keys
    """The keys of the subschema that holds the keyword."""


def dialect_of(schema: Mapping[str, Json]) -> str:
    declared = schema.get("$schema")
    if isinstance(declared, str):
        return next((dialect for dialect in _DIALECTS if dialect in declared), DEFAULT_DIALECT)
    return DEFAULT_DIALECT


def schema_faults(schema: Mapping[str, Json], dialect: str | None = None) -> list[SchemaFault]:
    """What makes a schema invalid in a dialect; by default, in the one that it declares."""
    import jsonschema_rs

    dialect = dialect or dialect_of(schema)
    # Naming a known metaschema also keeps the validator from looking for an unknown one.
    if isinstance(declared := schema.get("$schema"), str) and declared != _DIALECTS[dialect]:
        schema = {**schema, "$schema": _DIALECTS[dialect]}
    try:
        if jsonschema_rs.meta.is_valid(schema):  # type: ignore[arg-type]
            return []
    except (ValueError, jsonschema_rs.ReferencingError):
        pass
    return list({fault.keys: fault for fault in _explain(schema, dialect)}.values())


def _explain(schema: Mapping[str, Json], dialect: str) -> Iterator[SchemaFault]:
    from jsonschema.validators import validator_for

    validator_class = validator_for({"$schema": _DIALECTS[dialect]})
    validator = validator_class(validator_class.META_SCHEMA)
    # One subschema at a time: the cause is then never buried in an `anyOf`, and depth costs no stack.
    for keys, subschema in walk_schema(schema):
        shallow = _with_empty_subschemas(subschema)
        if _plainly_valid(shallow, dialect):
            continue
        for error in validator.iter_errors(shallow):
            yield _describe(keys, subschema, error)


def _with_empty_subschemas(schema: Mapping[str, Json]) -> dict[str, Json]:
    """A schema with its subschemas emptied."""
    hollow = {key: value.copy() if isinstance(value, dict | list) else value for key, value in schema.items()}
    for keys, _ in subschemas(schema):
        holder: Any = hollow if len(keys) == 1 else hollow[str(keys[0])]
        holder[keys[-1]] = {}
    return hollow


def _plainly_valid(schema: dict[str, Json], dialect: str) -> bool:
    """Whether the quick validator accepts a schema, so that the slow one need not look at it."""
    import jsonschema_rs

    try:
        return "$schema" not in schema and jsonschema_rs.meta.is_valid({**schema, "$schema": _DIALECTS[dialect]})
    except (ValueError, jsonschema_rs.ReferencingError):
        return False


def _describe(keys: Keys, schema: Mapping[str, Json], error: Any) -> SchemaFault:
    """Turn a validator's error into a fault, naming the common mistakes that have advice of their own."""
    path = tuple(error.absolute_path)
    keyword = path[0] if path else ""
    value = schema.get(keyword) if len(path) == 1 else error.instance
    values: dict[str, object] = {
        "keyword": keyword,
        "value": shorten(compact_json(value), 60),
        "where": place_in_words(keys),
    }
    kind = "invalid"
    if keyword in ("exclusiveMinimum", "exclusiveMaximum") and isinstance(value, bool):
        bound = keyword.removeprefix("exclusive").lower()
        kind = "boolean-bound" if value and bound in schema else "needless-bound"
        values |= {"bound": bound, "limit": schema.get(bound)}
    elif path == ("items",) and isinstance(value, list):
        kind = "tuple-items"
    elif path == ("required",) and isinstance(value, bool):
        kind = "boolean-required"
    elif path == ("type",):
        meant = _INTENDED_TYPES.get(value.lower()) if isinstance(value, str) else None
        kind = "type"
        values["advice"] = f'`"{meant}"`' if meant else "one of " + ", ".join(_TYPES)
    else:
        values |= {"keyword": "/".join(map(str, path)), "reason": shorten(error.message, 160)}
    return SchemaFault(keys + path, value, kind, values, keys)


def place_in_words(keys: Keys) -> str:
    return f"`{shorten(parameter_path(keys), 140)}`" if keys else "the schema's root"


def parameter_path(keys: Keys) -> str:
    """Return a path without its `properties` keywords: `properties/notes/anyOf/0` becomes `notes/anyOf/0`."""
    said, is_name = [], False
    for key in keys:
        if is_name or key != "properties":
            said.append(str(key))
        is_name = key == "properties" and not is_name
    return "/".join(said)
