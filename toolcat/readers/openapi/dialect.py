"""Rewrites one schema object's OpenAPI keywords as JSON Schema 2020-12."""

from toolcat.model import Json, compact_json

# References are resolved by now, so identifiers could only mislead a validator.
DROPPED = frozenset(
    {
        "$anchor",
        "$defs",
        "$dynamicAnchor",
        "$dynamicRef",
        "$id",
        "$recursiveAnchor",
        "$recursiveRef",
        "$ref",
        "$schema",
        "definitions",
        "discriminator",
        "externalDocs",
        "xml",
    }
)
NULL_IS_A_VALUE = frozenset({"const", "default"})
_OLD_KEYWORDS = frozenset({"example", "examples", "exclusiveMaximum", "exclusiveMinimum", "nullable", "x-nullable"})


def as_text(value: Json) -> str:
    """Return a name as its author spelled it, even if YAML made a number, a boolean or null of it."""
    return value if isinstance(value, str) else compact_json(value)


def is_dropped(keyword: str, value: Json) -> bool:
    """Whether a keyword is left out of the converted schema."""
    if keyword == "required" and isinstance(value, bool):
        return True
    if value is None:
        return keyword not in NULL_IS_A_VALUE
    return keyword in DROPPED or (keyword.startswith("x-") and keyword != "x-nullable")


def modernize(schema: dict[str, Json]) -> None:
    """Rewrite, in place, the keywords that Swagger and OpenAPI 3.0 spell differently from JSON Schema 2020-12."""
    if schema.get("type") == "file":
        schema.update(type="string", format="binary")
    if isinstance(required := schema.get("required"), list):
        schema["required"] = list(dict.fromkeys(map(as_text, required)))
    for keyword in ("title", "description"):
        if isinstance(schema.get(keyword), int | float):
            schema[keyword] = as_text(schema[keyword])
    if _OLD_KEYWORDS.isdisjoint(schema):
        return
    for exclusive, inclusive in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if schema.get(exclusive) is True and inclusive in schema:
            schema[exclusive] = schema.pop(inclusive)
        elif isinstance(schema.get(exclusive), bool):
            del schema[exclusive]
    if not isinstance(examples := schema.get("examples", []), list):
        named = examples.values() if isinstance(examples, dict) else [examples]
        schema["examples"] = [item.get("value", item) if isinstance(item, dict) else item for item in named]
    if "example" in schema:
        schema.setdefault("examples", [schema["example"]])
        del schema["example"]
    nullable_flags = [schema.pop("nullable", None), schema.pop("x-nullable", None)]
    if True in nullable_flags:
        _allow_null(schema)


def _allow_null(schema: dict[str, Json]) -> None:
    if isinstance(kind := schema.get("type"), str) and kind != "null":
        schema["type"] = [kind, "null"]
    if isinstance(values := schema.get("enum"), list) and None not in values:
        schema["enum"] = [*values, None]
