"""An operation's parameters and request body as one input schema."""

from typing import NamedTuple

from toolcat.documents.parsing import Node
from toolcat.model import Json, Location, Origin
from toolcat.readers.openapi.composition import without_null
from toolcat.readers.openapi.dialect import as_text
from toolcat.readers.openapi.resolver import Resolver
from toolcat.readers.openapi.schemas import Converted, SchemaConverter, gather, gather_list, overlay

_PARAMETER_LOCATIONS = ("path", "query", "querystring", "header", "cookie", "formData", "body")
# OpenAPI 3 says that parameters of these names are ignored.
_RESERVED_HEADERS = frozenset({"accept", "content-type", "authorization"})
_SWAGGER_ONLY = frozenset({"name", "in", "required", "allowEmptyValue", "collectionFormat"})
_FLAT_KEYWORDS = frozenset(
    {"type", "properties", "required", "title", "description", "examples", "default", "deprecated", "allOf"}
)
_MEDIA_TYPES = ("application/json", "json", "x-www-form-urlencoded", "multipart/")


class _Argument(NamedTuple):
    name: str
    sent_in: str
    """The parameter's `in`, such as `query`."""
    converted: Converted
    required: bool
    required_at: Location | None = None


class InputBuilder:
    def __init__(self, resolver: Resolver, *, is_swagger: bool) -> None:
        self._resolver = resolver
        self._is_swagger = is_swagger
        self._schemas = SchemaConverter(resolver)
        self._shared: dict[tuple[str, str], _Argument | None] = {}

    def build(self, operation: dict[str, Node], path_item: dict[str, Node]) -> tuple[Json, Origin]:
        """Return an operation's input schema, and where each part of it was written."""
        here = operation[Resolver.SELF].location
        arguments = self._arguments(operation, path_item)
        named = _name_apart(arguments)
        fields = {"type": Converted("object", Origin(here))}
        fields["properties"] = gather({name: each.converted for name, each in named.items()}, here)
        required = [Converted(name, Origin(each.required_at or here)) for name, each in named.items() if each.required]
        if required:
            fields["required"] = gather_list(required, here)
        if definitions := self._schemas.reachable(fields["properties"].definitions):
            fields["$defs"] = gather(definitions, here)
        whole = gather(fields, here)
        self._resolver.count_expansion(whole.size, here)
        return whole.schema, whole.origin

    def _arguments(self, operation: dict[str, Node], path_item: dict[str, Node]) -> list[_Argument]:
        # An operation's parameter replaces its path's parameter of the same `name` and `in`.
        parameters: dict[tuple[str, str], _Argument] = {}
        for owner in (path_item, operation):
            listed = owner.get("parameters")
            if listed and not isinstance(listed.value, list | None):
                self._resolver.malformed(listed.location, "`parameters` is not a list")
            for node in listed.items() if listed else ():
                if argument := self._shared_parameter(node):
                    parameters[argument.sent_in, "" if argument.sent_in == "body" else argument.name] = argument
        body = parameters.pop(("body", ""), None)
        if "requestBody" in operation:
            body = self._request_body(operation["requestBody"]) or body
        return [*parameters.values(), *(self._spread(body) if body else ())]

    def _shared_parameter(self, node: Node) -> _Argument | None:
        """Convert a parameter, only once if it is a bare reference that other operations use too."""
        if not node.text("$ref") or len(node.value) > 1:
            return self._parameter(node)
        key = node.location.path, node.text("$ref")
        if key not in self._shared:
            self._shared[key] = self._parameter(node)
        return self._shared[key]

    def _parameter(self, node: Node) -> _Argument | None:
        fields = self._resolver.fields(node, "a parameter", keep_self=True)
        if not fields:
            return None
        itself = fields[Resolver.SELF]
        name, sent_in = (fields[key].value if key in fields else None for key in ("name", "in"))
        if not isinstance(name, str | int) or sent_in not in _PARAMETER_LOCATIONS:
            self._resolver.malformed(itself.location, "a parameter needs a `name` and a valid `in`")
            return None
        if sent_in == "header" and not self._is_swagger and str(name).lower() in _RESERVED_HEADERS:
            return None
        if "schema" in fields:
            converted = self._schemas.convert(fields["schema"])
        elif "content" in fields:
            converted = self._content(fields["content"]) or Converted({}, Origin(itself.location))
        else:
            inline = _without_swagger_keys(itself.value) if self._is_swagger else {}
            converted = self._schemas.convert(Node(inline, itself.location))
        required = sent_in == "path" or _is_true(fields, "required")
        return _Argument(as_text(name), sent_in, _annotate(converted, fields), required, itself.location)

    def _request_body(self, node: Node) -> _Argument | None:
        fields = self._resolver.fields(node, "`requestBody`", keep_self=True) if node.value is not None else {}
        converted = self._content(fields["content"]) if "content" in fields else None
        if converted is None:
            return None
        location = fields[Resolver.SELF].location
        return _Argument("body", "body", _annotate(converted, fields), _is_true(fields, "required"), location)

    def _content(self, content: Node) -> Converted | None:
        """Return the schema of the most suitable media type in a `content` object."""
        offered = content.members()
        if not offered:
            return None
        preferred = (name for wanted in _MEDIA_TYPES for name in offered if wanted in name.lower())
        media_type = next(preferred, next(iter(offered)))
        media = self._resolver.fields(offered[media_type], f"the media type `{media_type}`")
        if "schema" in media:
            return self._schemas.convert(media["schema"])
        location = offered[media_type].location
        if "itemSchema" in media:
            items = self._schemas.convert(media["itemSchema"])
            return gather({"type": Converted("array", Origin(location)), "items": items}, location)
        opaque = {} if "json" in media_type else {"type": "string", "contentMediaType": media_type}
        return Converted(opaque, Origin(location))

    def _spread(self, body: _Argument) -> list[_Argument]:
        """Return a body's arguments: one for each property of a plain object, or else the whole body as one."""
        unfolded = self._schemas.unfold(body.converted)
        parts = _plain_objects(unfolded.schema, unfolded.origin, set())
        if parts is None:
            return [body]
        properties: dict[str, tuple[Json, Origin]] = {}
        required: dict[str, Location] = {}
        for schema, origin in parts:
            for name, member in schema.get("properties", {}).items():
                earlier, _ = properties.setdefault(name, (member, origin.at("properties", name)))
                if earlier != member:
                    return [body]
            required.update(dict.fromkeys(schema.get("required", ()), origin.at("required").location))
        if not properties:
            closed = any(schema.get("additionalProperties") is False for schema, _ in parts)
            return [] if closed else [body]
        # Spread out, an optional body could no longer be left out; nor could an unlisted property be required.
        if (required and not body.required) or not required.keys() <= properties.keys():
            return [body]
        size = unfolded.size // len(properties) + 1
        return [
            _Argument(
                name, "body", Converted(*member, unfolded.definitions, size), name in required, required.get(name)
            )
            for name, member in properties.items()
        ]


def _is_true(fields: dict[str, Node], key: str) -> bool:
    return key in fields and fields[key].value is True


def _without_swagger_keys(parameter: dict[str, Json]) -> dict[str, Json]:
    schema = {key: value for key, value in parameter.items() if key not in _SWAGGER_ONLY}
    if isinstance(schema.get("items"), dict):
        schema["items"] = _without_swagger_keys(schema["items"])
    return schema


def _annotate(converted: Converted, fields: dict[str, Node]) -> Converted:
    """Carry a parameter's or body's own description and deprecation into its schema."""
    annotations = {}
    if "description" in fields and isinstance(text := fields["description"].value, str) and text.strip():
        annotations["description"] = Converted(text, Origin(fields["description"].location), size=len(text))
    if _is_true(fields, "deprecated"):
        annotations["deprecated"] = Converted(True, Origin(fields["deprecated"].location))
    return overlay(converted, gather(annotations, fields[Resolver.SELF].location)) if annotations else converted


def _plain_objects(schema: Json, origin: Origin, seen: set[int]) -> list[tuple[dict[str, Json], Origin]] | None:
    """A schema and its `allOf` parts, if they say nothing but which properties there are."""
    schema, origin = without_null(schema, origin)
    if not isinstance(schema, dict) or schema.get("type", "object") not in ("object", ["object", "null"]):
        return None
    if id(schema) in seen:
        return []
    seen.add(id(schema))
    other_keywords = schema.keys() - _FLAT_KEYWORDS
    if isinstance(schema.get("additionalProperties"), bool):
        other_keywords.remove("additionalProperties")
    if other_keywords:
        return None
    shapes = (("properties", dict), ("required", list), ("allOf", list))
    if any(key in schema and not isinstance(schema[key], shape) for key, shape in shapes):
        return None
    parts = [(schema, origin)]
    for number, member in enumerate(schema.get("allOf", ())):
        if (inner := _plain_objects(member, origin.at("allOf", number), seen)) is None:
            return None
        parts += inner
    return parts


def _name_apart(arguments: list[_Argument]) -> dict[str, _Argument]:
    """Return the arguments by unique names.

    Where names clash, the first in `_PARAMETER_LOCATIONS` keeps its name and the others add their `in`: `id_query`.
    """
    owners: dict[str, _Argument] = {}
    for argument in sorted(arguments, key=lambda argument: _PARAMETER_LOCATIONS.index(argument.sent_in)):
        owners.setdefault(argument.name, argument)
    named: dict[str, _Argument] = {}
    for argument in arguments:
        name = argument.name
        while owners.setdefault(name, argument) is not argument:
            name += f"_{argument.sent_in}"
        named[name] = argument
    return named
