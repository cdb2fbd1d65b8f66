"""The sizes of a schema that strict modes cap. A definition counts once, where it is written."""

from typing import NamedTuple

from toolcat.model import Json, Schema, compact_json
from toolcat.schema.definitions import definitions_of
from toolcat.schema.keywords import DEFINITIONS, subschemas
from toolcat.schema.parts import is_object, listed, optional_names, properties_of, types_of


class Size(NamedTuple):
    properties: int
    levels: int
    enum_values: int
    characters: int
    """Of property names, definition names, and enum and const values."""
    optional_parameters: int
    union_parameters: int
    enums: frozenset[tuple[int, int]]
    """The values and characters of each enum."""


def size_of(schema: Schema, known: dict[int, Size]) -> Size:
    """`known` holds earlier results by identity, for schemas that share subschemas."""
    if id(schema) in known:
        return known[id(schema)]
    inner = [(keys[0] in DEFINITIONS, size_of(child, known)) for keys, child in subschemas(schema)]
    sizes = [size for _, size in inner]
    properties, enum = properties_of(schema), listed(schema, "enum")
    enum_characters = sum(map(_length, enum))
    named = [*properties, *(keys[1] for keys in definitions_of(schema))]
    named += [schema["const"]] if "const" in schema else []
    own_level = int(is_object(schema))
    size = Size(
        len(properties) + sum(size.properties for size in sizes),
        max([own_level, *(size.levels + (0 if is_definition else own_level) for is_definition, size in inner)]),
        len(enum) + sum(size.enum_values for size in sizes),
        enum_characters + sum(map(_length, named)) + sum(size.characters for size in sizes),
        len(optional_names(schema)) + sum(size.optional_parameters for size in sizes),
        sum(map(_is_union, properties.values())) + sum(size.union_parameters for size in sizes),
        frozenset([(len(enum), enum_characters)] if enum else []).union(*(size.enums for size in sizes)),
    )
    if schema:
        known[id(schema)] = size
    return size


def _length(value: Json) -> int:
    return len(value if isinstance(value, str) else compact_json(value))


def _is_union(schema: Json) -> bool:
    return isinstance(schema, dict) and ("anyOf" in schema or len(types_of(schema)) > 1)
