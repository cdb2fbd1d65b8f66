"""Which kinds of object an OpenAPI document holds where. Whatever is not listed here is data, such as an example."""

from enum import StrEnum

from toolcat.readers.openapi.operations import METHODS
from toolcat.schema.keywords import SCHEMA_LISTS, SCHEMA_MAPS, SCHEMA_VALUES


class Kind(StrEnum):
    """A kind of object. The value of one that can be a component is its section of `components`."""

    SCHEMA = "schemas"
    PARAMETER = "parameters"
    HEADER = "headers"
    BODY = "requestBodies"
    RESPONSE = "responses"
    EXAMPLE = "examples"
    LINK = "links"
    CALLBACK = "callbacks"
    SECURITY_SCHEME = "securitySchemes"
    MEDIA_TYPE = "media type"
    ENCODING = "encoding"
    PATH_ITEM = "path item"
    OPERATION = "operation"
    OTHER = "other"


_NEVER_COMPONENTS = frozenset({Kind.MEDIA_TYPE, Kind.ENCODING, Kind.PATH_ITEM, Kind.OPERATION, Kind.OTHER})
_SWAGGER_SECTIONS = {
    Kind.SCHEMA: "definitions",
    Kind.PARAMETER: "parameters",
    Kind.RESPONSE: "responses",
    Kind.SECURITY_SCHEME: "securityDefinitions",
}
_ENCODINGS = {"prefixEncoding": Kind.ENCODING, "itemEncoding": Kind.ENCODING}

HELD: dict[Kind, dict[str, Kind]] = {
    Kind.SCHEMA: dict.fromkeys(SCHEMA_LISTS | SCHEMA_VALUES, Kind.SCHEMA),
    Kind.PARAMETER: {"schema": Kind.SCHEMA, "items": Kind.OTHER},
    Kind.HEADER: {"schema": Kind.SCHEMA, "items": Kind.OTHER},
    Kind.RESPONSE: {"schema": Kind.SCHEMA},
    Kind.MEDIA_TYPE: {"schema": Kind.SCHEMA, "itemSchema": Kind.SCHEMA, **_ENCODINGS},
    Kind.ENCODING: _ENCODINGS,
    Kind.PATH_ITEM: {"parameters": Kind.PARAMETER, **dict.fromkeys(METHODS, Kind.OPERATION)},
    Kind.OPERATION: {"parameters": Kind.PARAMETER, "requestBody": Kind.BODY},
}
"""For each kind, the fields that hold one object or a list of them."""

HELD_BY_NAME: dict[Kind, dict[str, Kind]] = {
    Kind.SCHEMA: dict.fromkeys(SCHEMA_MAPS, Kind.SCHEMA),
    Kind.PARAMETER: {"content": Kind.MEDIA_TYPE, "examples": Kind.EXAMPLE},
    Kind.HEADER: {"content": Kind.MEDIA_TYPE, "examples": Kind.EXAMPLE},
    Kind.BODY: {"content": Kind.MEDIA_TYPE},
    Kind.RESPONSE: {"content": Kind.MEDIA_TYPE, "headers": Kind.HEADER, "links": Kind.LINK},
    Kind.MEDIA_TYPE: {"examples": Kind.EXAMPLE, "encoding": Kind.ENCODING},
    Kind.ENCODING: {"headers": Kind.HEADER, "encoding": Kind.ENCODING},
    Kind.PATH_ITEM: {"additionalOperations": Kind.OPERATION},
    Kind.OPERATION: {"responses": Kind.RESPONSE, "callbacks": Kind.CALLBACK},
}
"""For each kind, the fields that hold a map of objects."""


def section_of(kind: Kind, *, is_swagger: bool) -> tuple[str, ...]:
    """Return the keys under which a document names objects of a kind; none if they are written in place."""
    if is_swagger:
        return (_SWAGGER_SECTIONS[kind],) if kind in _SWAGGER_SECTIONS else ()
    return () if kind in _NEVER_COMPONENTS else ("components", kind.value)
