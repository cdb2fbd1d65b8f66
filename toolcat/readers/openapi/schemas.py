"""OpenAPI schemas to JSON Schema 2020-12: references are inlined, and cycles kept as `$defs`."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from toolcat.documents.limits import MAX_DEPTH, TOO_DEEP
from toolcat.documents.parsing import Node
from toolcat.model import Json, Key, Location, Origin
from toolcat.readers.openapi.composition import ANNOTATIONS, not_requiring, or_null, without_null
from toolcat.readers.openapi.cycles import CycleFinder
from toolcat.readers.openapi.dialect import as_text, is_dropped, modernize
from toolcat.readers.openapi.resolver import Resolver
from toolcat.schema.keywords import APPLICATORS, DEFINITIONS, SCHEMA_LISTS, SCHEMA_MAPS, subschemas

_NO_DEFINITIONS: frozenset[Location] = frozenset()


class Converted(NamedTuple):
    """A schema as JSON Schema 2020-12, with where it was written and how large it is."""

    schema: Json
    origin: Origin
    definitions: frozenset[Location] = _NO_DEFINITIONS
    """The cyclic schemas that it refers to directly."""
    size: int = 2
    """Roughly its characters, written out."""
    height: int = 1
    """How many levels it nests."""
    read_only: frozenset[str] = frozenset()
    """The properties that it or its `allOf` parts left out."""


class _Definition(NamedTuple):
    """A schema on a cycle of references, and its name under `$defs`."""

    name: str
    node: Node


class SchemaConverter:
    """Converts each referenced schema once; the tools that use it share the result."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._cycles = CycleFinder(self._targets_within)
        self._converted: dict[Location, Converted] = {}
        self._cyclic: dict[Location, _Definition] = {}
        self._names: set[str] = set()

    def convert(self, node: Node, depth: int = 0, enclosing: Node | None = None) -> Converted:
        """Convert a schema and all that it refers to. `enclosing` is what a `$recursiveRef` in it means."""
        if not isinstance(node.value, dict):
            return Converted({} if node.value is None else node.value, Origin(node.location), size=len(str(node.value)))
        if depth > MAX_DEPTH:
            raise self._resolver.error(node.location, f"with its references expanded, this schema is {TOO_DEEP}")
        target = self._target(node, enclosing)
        own = self._convert_keywords(node, depth, enclosing)
        converted = overlay(self._refer_to(target, depth), own) if target else own
        if isinstance(converted.schema, dict) and (converted is own or own.schema):
            modernize(converted.schema)
            if node.value.get("nullable") is True or node.value.get("x-nullable") is True:
                converted = _nullable(converted)
        if converted.height > MAX_DEPTH:
            raise self._resolver.error(node.location, f"with its references expanded, this schema is {TOO_DEEP}")
        self._resolver.refuse_large_schema(converted.size, node.location)
        if converted.read_only and (target is None or own.schema):
            converted = converted._replace(schema=not_requiring(converted.schema, converted.read_only))
        return converted

    def unfold(self, converted: Converted) -> Converted:
        """The schema behind a bare reference to `$defs`."""
        schema, _ = without_null(converted.schema, converted.origin)
        if isinstance(schema, dict) and schema.keys() - ANNOTATIONS == {"$ref"}:
            (location,) = converted.definitions
            return self._convert_target(self._cyclic[location].node, 0)
        return converted

    def reachable(self, used: frozenset[Location]) -> dict[str, Converted]:
        """The `$defs` that a schema needs, by name."""
        found: dict[Location, Converted] = {}
        pending = list(used)
        while pending:
            if (location := pending.pop()) not in found:
                found[location] = self._convert_target(self._cyclic[location].node, 0)
                pending += sorted(found[location].definitions, key=str)
        by_name = {self._cyclic[location].name: each for location, each in found.items()}
        return {name: by_name[name] for name in sorted(by_name)}

    def _target(self, node: Node, enclosing: Node | None) -> Node | None:
        for keyword in ("$ref", "$dynamicRef"):
            if isinstance(node.value.get(keyword), str):
                return self._resolver.target(node, keyword)
        return enclosing if "$recursiveRef" in node.value else None

    def _targets_within(self, schema: Node) -> Iterator[Node]:
        pending = [schema] if isinstance(schema.value, dict) else []
        while pending:
            node = pending.pop()
            if target := self._target(node, schema):
                yield target
            if not APPLICATORS.isdisjoint(node.value):
                inside = ((keys, child) for keys, child in subschemas(node.value) if keys[0] not in DEFINITIONS)
                pending += [Node(child, node.location.child(*keys)) for keys, child in inside]

    def _refer_to(self, target: Node, depth: int) -> Converted:
        """Return what replaces a reference: its target, or a reference into `$defs` if that lies on a cycle."""
        if not self._cycles.is_cyclic(target):
            return self._convert_target(target, depth + 1)
        if target.location not in self._cyclic:
            self._cyclic[target.location] = _Definition(self._definition_name(target.location), target)
        reference = {"$ref": f"#/$defs/{self._cyclic[target.location].name}"}
        return Converted(reference, Origin(target.location), frozenset({target.location}), len(str(reference)))

    def _convert_target(self, target: Node, depth: int) -> Converted:
        if target.location not in self._converted:
            self._converted[target.location] = self.convert(target, depth, target)
        return self._converted[target.location]

    def _definition_name(self, location: Location) -> str:
        last = str(location.keys[-1]) if location.keys else PurePath(location.path).stem
        name = base = re.sub(r"[^A-Za-z0-9_.-]", "_", last) or "schema"
        number = 1
        while name in self._names:
            number += 1
            name = f"{base}_{number}"
        self._names.add(name)
        return name

    def _convert_keywords(self, node: Node, depth: int, enclosing: Node | None) -> Converted:
        """Convert a schema's own keywords and subschemas, leaving out its `$ref`."""
        schema = {keyword: value for keyword, value in node.value.items() if not is_dropped(keyword, value)}
        if APPLICATORS.isdisjoint(schema):
            return Converted(schema, Origin(node.location), size=len(str(schema)))
        size = len(str({keyword: None if keyword in APPLICATORS else value for keyword, value in schema.items()}))
        read_only: set[str] = set()
        moved: dict[Key, Origin] = {}
        parts = []
        for keyword in [keyword for keyword in schema if keyword in APPLICATORS]:
            holder = Node(schema[keyword], node.location.child(keyword))
            if keyword in SCHEMA_MAPS and isinstance(holder.value, dict):
                members = {name: self.convert(each, depth + 2, enclosing) for name, each in holder.members().items()}
                if keyword == "properties":
                    members = _writable(members, holder.value, schema)
                    read_only |= holder.value.keys() - members.keys()
                part = gather(members, holder.location)
            elif keyword in SCHEMA_LISTS and isinstance(holder.value, list):
                items = [self.convert(item, depth + 2, enclosing) for item in holder.items()]
                if keyword == "allOf":
                    read_only.update(*(item.read_only for item in items))
                part = gather_list(items, holder.location)
            else:
                part = self.convert(holder, depth + 1, enclosing)
            schema[keyword], moved[keyword] = part.schema, part.origin
            parts.append(part)
        if isinstance(schema.get("items"), list):
            _rename(schema, moved, "items", "prefixItems")
            _rename(schema, moved, "additionalItems", "items")
        whole = _enclose(schema, Origin(node.location, moved), parts, size)
        return whole._replace(read_only=frozenset(read_only)) if read_only else whole


def gather(members: dict[str, Converted], location: Location) -> Converted:
    """Several schemas as one object."""
    moved: dict[Key, Origin] = {name: member.origin for name, member in members.items()}
    schemas = {name: member.schema for name, member in members.items()}
    keys_size = sum(map(len, members)) + len('"":,') * len(members)
    return _enclose(schemas, Origin(location, moved), list(members.values()), keys_size)


def gather_list(items: list[Converted], location: Location) -> Converted:
    moved: dict[Key, Origin] = {number: item.origin for number, item in enumerate(items)}
    return _enclose([item.schema for item in items], Origin(location, moved), items, len(items))


def overlay(base: Converted, extra: Converted) -> Converted:
    """A schema with more keywords beside it. Annotations replace the base's; constraints add to them."""
    if not extra.schema:
        return base
    if base.schema is True:
        return extra
    shared = base.schema.keys() & extra.schema.keys() if isinstance(base.schema, dict) else None
    if shared is None or any(base.schema[key] != extra.schema[key] for key in shared - ANNOTATIONS):
        both = gather_list([base, extra], extra.origin.location)
        modernize(extra.schema)
        return gather({"allOf": both}, extra.origin.location)._replace(read_only=base.read_only | extra.read_only)
    moved = {**(base.origin.moved or {}), **{key: extra.origin.at(key) for key in extra.schema}}
    return Converted(
        base.schema | extra.schema,
        Origin(base.origin.location, moved),
        base.definitions | extra.definitions,
        base.size + extra.size,
        max(base.height, extra.height),
        base.read_only | extra.read_only,
    )


def _nullable(converted: Converted) -> Converted:
    schema, origin = or_null(converted.schema, converted.origin)
    if origin is converted.origin:
        return converted._replace(schema=schema)
    # It was wrapped in an `anyOf` and its list, which are two more levels.
    return converted._replace(schema=schema, origin=origin, height=converted.height + 2)


def _enclose(value: Json, origin: Origin, parts: list[Converted], size: int) -> Converted:
    """Return a container of converted parts, with their definitions, size and height added to its own."""
    definitions, height = _NO_DEFINITIONS, 0
    for part in parts:
        if part.definitions:
            definitions |= part.definitions
        size += part.size
        height = max(height, part.height)
    return Converted(value, origin, definitions, size, height + 1)


def _writable(
    properties: dict[str, Converted], written: dict[str, Json], owner: dict[str, Json]
) -> dict[str, Converted]:
    """Leave out the properties that only a server sends, and mend `required` to match."""
    kept = {
        name: member
        for name, member in properties.items()
        if not (isinstance(member.schema, dict) and member.schema.get("readOnly") is True)
    }
    # Swagger authors often mark a property itself as required.
    marked = [name for name in kept if isinstance(written[name], dict) and written[name].get("required") is True]
    listed = owner.get("required", [])
    if isinstance(listed, list) and (marked or len(kept) < len(properties)):
        owner["required"] = [name for name in map(as_text, listed + marked) if name in kept or name not in properties]
    return kept


def _rename(schema: dict[str, Json], moved: dict[Key, Origin], old: str, new: str) -> None:
    if old in schema:
        schema[new], moved[new] = schema.pop(old), moved.pop(old)
