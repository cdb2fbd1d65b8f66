"""What `nullable` and `readOnly` mean for a schema that is composed of others."""

from toolcat.model import Json, Key, Origin

ANNOTATIONS = frozenset({"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"})
_COMBINATORS = ("allOf", "anyOf", "oneOf")
_NULL = {"type": "null"}


def or_null(schema: dict[str, Json], origin: Origin) -> tuple[dict[str, Json], Origin]:
    """A schema that allows null although its parts do not."""
    refusing = [key for key in ("$ref", *_COMBINATORS) if key in schema and not _passes_null(key, schema[key])]
    if not refusing:
        return schema, origin
    if refusing in (["anyOf"], ["oneOf"]) and isinstance(branches := schema[refusing[0]], list):
        return schema | {refusing[0]: [*branches, dict(_NULL)]}, origin
    notes = {key: value for key, value in schema.items() if key in ANNOTATIONS}
    rest = {key: value for key, value in schema.items() if key not in ANNOTATIONS}
    if isinstance(kinds := rest.get("type"), list) and kinds[1:] == ["null"]:
        rest["type"] = kinds[0]
    moved: dict[Key, Origin] = {key: origin.at(key) for key in notes}
    moved["anyOf"] = Origin(origin.location, {0: origin, 1: Origin(origin.location)})
    return notes | {"anyOf": [rest, dict(_NULL)]}, Origin(origin.location, moved)


def without_null(schema: Json, origin: Origin) -> tuple[Json, Origin]:
    """The schema that `or_null` wrapped."""
    if isinstance(schema, dict) and schema.keys() - ANNOTATIONS == {"anyOf"}:
        match schema["anyOf"]:
            case [inner, other] if other == _NULL:
                return inner, origin.at("anyOf", 0)
    return schema, origin


def not_requiring(schema: Json, names: frozenset[str]) -> Json:
    """A copy in which neither the schema nor its parts require these properties."""
    if not isinstance(schema, dict):
        return schema
    copy = dict(schema)
    if isinstance(required := schema.get("required"), list):
        copy["required"] = [name for name in required if not (isinstance(name, str) and name in names)]
    for keyword in _COMBINATORS:
        # Without their `required`, two branches of a `oneOf` could both match.
        if keyword != "oneOf" and isinstance(parts := schema.get(keyword), list):
            copy[keyword] = [not_requiring(part, names) for part in parts]
    return copy


def _passes_null(keyword: str, parts: Json) -> bool:
    return isinstance(parts, list) and (all if keyword == "allOf" else any)(map(_allows_null, parts))


def _allows_null(schema: Json) -> bool:
    if not isinstance(schema, dict):
        return schema is True
    kinds, values = schema.get("type", "null"), schema.get("enum", [schema.get("const")])
    if "null" not in (kinds if isinstance(kinds, list) else [kinds]) or not isinstance(values, list):
        return False
    return None in values and all(_passes_null(key, schema[key]) for key in ("$ref", *_COMBINATORS) if key in schema)
