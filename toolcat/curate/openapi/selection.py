"""Builds a document of some operations and of all that they reach."""

from collections.abc import Mapping
from typing import NamedTuple

from toolcat.curate.openapi.bundling import Bundler
from toolcat.curate.openapi.structure import HELD, Kind
from toolcat.curate.openapi.texts import TextEdits, naming_fields
from toolcat.display.wording import quoted
from toolcat.documents.parsing import Node
from toolcat.model import Json, Location, Tool
from toolcat.readers.openapi.operations import METHODS, operations_of
from toolcat.readers.openapi.resolver import Resolver

_KEPT_WHOLE = ("openapi", "swagger", "jsonSchemaDialect", "servers", "security", "externalDocs")
_KEPT_WHOLE_IN_SWAGGER = ("host", "basePath", "schemes", "consumes", "produces")
# They name paths or tags, which may be gone.
_REBUILT_OR_STALE = ("x-ms-paths", "x-tagGroups")


class Selection(NamedTuple):
    document: dict[str, Json]
    components: int
    losses: list[str]


def select(resolver: Resolver, tools: Mapping[str, Tool], texts: TextEdits | None) -> Selection:
    """Return a standalone document of the operations that have a tool. `tools` are by route."""
    source = resolver.document
    kept = [
        (tools[route], method, path, operation, path_item)
        for method, path, operation, path_item in operations_of(source, resolver)
        if (route := f"{method.upper()} {path}") in tools
    ]
    link_targets: dict[str | Location, str] = {}
    for tool, _, _, operation, _ in kept:
        link_targets[operation[Resolver.SELF].location] = tool.name
        if "operationId" in operation:
            link_targets[str(operation["operationId"].value)] = tool.name
    bundler = Bundler(resolver, texts, link_targets)
    document = _head(source, bundler)
    document["paths"] = {}
    for tool, method, path, operation, path_item in kept:
        holder = "x-ms-paths" if path in (source.get("x-ms-paths").value or ()) else "paths"
        items = document.setdefault(holder, {})
        if path not in items:
            items[path] = bundler.copy_fields(_shared_fields(path_item), Kind.PATH_ITEM)
        rest = {key: each for key, each in operation.items() if key not in ("operationId", "summary", "description")}
        written = naming_fields(tool) | bundler.copy_fields(rest, Kind.OPERATION)
        if method.lower() in METHODS:
            items[path][method.lower()] = written
        else:
            items[path].setdefault("additionalOperations", {})[method] = written
    bundler.require_schemes(source.get("security"))
    components = bundler.components()
    for keys, component in components.items():
        section: Json = document
        for key in keys[:-1]:
            section = section.setdefault(key, {})
        section[keys[-1]] = component
    if tags := _tags(source, bundler):
        document["tags"] = tags
    return Selection(document, len(components), _losses(source, bundler))


def _head(source: Node, bundler: Bundler) -> dict[str, Json]:
    """Return the fields that hold for the whole document."""
    head: dict[str, Json] = {}
    for key, field in source.members().items():
        if key == "info":
            head[key] = bundler.copy(field, Kind.OTHER)
        elif key in _KEPT_WHOLE or key in _KEPT_WHOLE_IN_SWAGGER:
            head[key] = field.value
        elif key.startswith("x-") and key not in _REBUILT_OR_STALE:
            head |= bundler.extension(key, field)
    return head


def _shared_fields(path_item: Mapping[str, Node]) -> dict[str, Node]:
    """Return what a path holds beside its operations."""
    return {
        key: field
        for key, field in path_item.items()
        if key != "additionalOperations" and HELD[Kind.PATH_ITEM].get(key.lower()) is not Kind.OPERATION
    }


def _tags(source: Node, bundler: Bundler) -> list[Json]:
    """Return the declared tags that the kept operations use, and their parents."""
    declared = {tag.text("name"): tag for tag in source.get("tags").items()}
    used = set()
    for name in bundler.tags:
        while name in declared and name not in used:
            used.add(name)
            name = declared[name].text("parent")
    return [bundler.copy(tag, Kind.OTHER) for name, tag in declared.items() if name in used]


def _losses(source: Node, bundler: Bundler) -> list[str]:
    losses = []
    if source.get("webhooks").value:
        losses.append("left out: `webhooks`, which are not tools")
    if links := bundler.dropped_links:
        losses.append(f"left out, since their operations are not in the document: the links {quoted(sorted(links))}")
    if extensions := bundler.dropped_extensions:
        losses.append(f"left out, since they hold references: the extensions {quoted(sorted(extensions))}")
    return losses
