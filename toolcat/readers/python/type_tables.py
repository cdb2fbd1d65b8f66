"""How Pydantic spells common types and constraints in JSON Schema."""

from toolcat.model import Json

_FORMATS = {
    "datetime.datetime": "date-time",
    "datetime.date": "date",
    "datetime.time": "time",
    "datetime.timedelta": "duration",
    "uuid.UUID": "uuid",
    "pathlib.Path": "path",
    "builtins.bytes": "binary",
    "pydantic.EmailStr": "email",
    "pydantic.AwareDatetime": "date-time",
    "pydantic.FilePath": "file-path",
    "pydantic.DirectoryPath": "directory-path",
}
SIMPLE: dict[str, dict[str, Json]] = {
    "builtins.str": {"type": "string"},
    "builtins.int": {"type": "integer"},
    "builtins.float": {"type": "number"},
    "builtins.bool": {"type": "boolean"},
    "builtins.object": {},
    "typing.Any": {},
    "pydantic.StrictStr": {"type": "string"},
    "pydantic.StrictInt": {"type": "integer"},
    "pydantic.StrictFloat": {"type": "number"},
    "pydantic.StrictBool": {"type": "boolean"},
    "pydantic.PositiveInt": {"type": "integer", "exclusiveMinimum": 0},
    "pydantic.NonNegativeInt": {"type": "integer", "minimum": 0},
    "pydantic.PositiveFloat": {"type": "number", "exclusiveMinimum": 0},
    "pydantic.NonNegativeFloat": {"type": "number", "minimum": 0},
    "pydantic.AnyUrl": {"type": "string", "format": "uri", "minLength": 1},
    "pydantic.AnyHttpUrl": {"type": "string", "format": "uri", "minLength": 1},
    "pydantic.HttpUrl": {"type": "string", "format": "uri", "minLength": 1, "maxLength": 2083},
    "pydantic.SecretStr": {"type": "string", "format": "password", "writeOnly": True},
    **{name: {"type": "string", "format": spelling} for name, spelling in _FORMATS.items()},
}
CONSTRAINED = {
    "pydantic.conint": "builtins.int",
    "pydantic.confloat": "builtins.float",
    "pydantic.constr": "builtins.str",
}
SEQUENCES = frozenset({"list", "sequence", "mutablesequence", "iterable", "tuple"})
SETS = frozenset({"set", "frozenset"})
MAPPINGS = frozenset({"dict", "mapping", "mutablemapping"})
JSON_TYPES: dict[type, str] = {bool: "boolean", int: "integer", float: "number", type(None): "null"}

_NUMBER_BOUNDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
}
BOUNDS: dict[str, dict[str, str]] = {
    **{option: {"integer": keyword, "number": keyword} for option, keyword in _NUMBER_BOUNDS.items()},
    "min_length": {"string": "minLength", "array": "minItems", "object": "minProperties"},
    "max_length": {"string": "maxLength", "array": "maxItems", "object": "maxProperties"},
    "min_items": {"array": "minItems"},
    "max_items": {"array": "maxItems"},
    "pattern": {"string": "pattern"},
}
"""The keyword for each option of `Field`, by the type that it constrains."""
KNOWN_OPTIONS = frozenset(
    {*BOUNDS, "default", "default_factory", "title", "description", "examples", "deprecated", "json_schema_extra"}
    | {"alias", "validation_alias", "serialization_alias", "strict", "repr", "frozen", "exclude", "validate_default"}
    | {"enum", "strip_whitespace"}
)
