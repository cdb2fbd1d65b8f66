"""Finds the subtypes that a `discriminator` chooses between, and the fields that they add."""

from collections.abc import Iterator
from typing import NamedTuple

from toolcat.documents.parsing import Node
from toolcat.lazy import lazy
from toolcat.model import Location
from toolcat.readers.openapi.dialect import as_text
from toolcat.readers.openapi.resolver import Resolver


class Subtype(NamedTuple):
    schema: Node
    values: list[str]
    """The values of the tag that choose it."""


class Field(NamedTuple):
    """A property as one subtype declares it."""

    schema: Node
    values: list[str]
    required: bool


class Family(NamedTuple):
    """A base schema, and what its subtypes add to it."""

    base: Node
    tag: str
    values: list[str]
    """The values that the tag may have; empty if the base lists them itself."""
    fields: dict[str, list[Field]]


def tag_of(schema: Node) -> str:
    """Return the name of the property that tells a schema's subtypes apart; empty if it has none."""
    return schema.text("discriminator") or schema.get("discriminator").text("propertyName")


def named_schemas_of(document: Node) -> dict[str, Node]:
    return document.get("definitions").members() | document.get("components").get("schemas").members()


class Discriminators:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._families: dict[Location, Family | None] = {}

    def family(self, base: Node) -> Family | None:
        """Return the family of a schema that has subtypes but does not list them in `oneOf` or `anyOf`."""
        if not tag_of(base) or "oneOf" in base.value or "anyOf" in base.value:
            return None
        if base.location not in self._families:
            self._families[base.location] = self._gather(base)
        return self._families[base.location]

    def unstated_values(self, union: Node, branch: Node) -> list[str]:
        """Return the tag values that choose a branch of `oneOf` or `anyOf`, unless the branch states them itself."""
        target = self._resolver.find(branch.text("$ref"), branch.location)
        if target is None:
            return []
        declared = self._declarations(target, tag_of(union))
        if any(map(self._lists_values, declared)):
            return []
        if mapped := self._mapped(union).get(target.location):
            return mapped.values
        return [self._names[target.location]] if declared and target.location in self._names else []

    def subtypes(self, base: Node) -> list[Subtype]:
        """Return the schemas in a base's `mapping`, then the named ones that extend it, which their names choose."""
        found = self._mapped(base)
        pending, seen = [base.location], {base.location}
        while pending:
            for child in self._children.get(pending.pop(0), ()):
                if child.location not in seen:
                    seen.add(child.location)
                    pending.append(child.location)
                    found.setdefault(child.location, Subtype(child, [self._names[child.location]]))
        return list(found.values())

    def mapping_target(self, entry: Node) -> Node | None:
        """Return the schema that an entry of `mapping` names or refers to, or else record a defect."""
        written = as_text(entry.value)
        if written in self._named:
            return self._named[written]
        return self._resolver.target(Node({"$ref": written}, entry.location))

    def _mapped(self, base: Node) -> dict[Location, Subtype]:
        found: dict[Location, Subtype] = {}
        for value, entry in base.get("discriminator").get("mapping").members().items():
            if target := self.mapping_target(entry):
                target = self._behind_aliases(target)
                found.setdefault(target.location, Subtype(target, [])).values.append(value)
        return found

    def _gather(self, base: Node) -> Family | None:
        subtypes = self.subtypes(base)
        if not subtypes:
            return None
        inherited = {name for part in self._parts(base) for name in self._resolver.members(part.get("properties"))}
        fields: dict[str, list[Field]] = {}
        for subtype in subtypes:
            parts = list(self._parts(subtype.schema))
            required = [name.value for part in parts for name in part.get("required").items()]
            for part in parts:
                for name, schema in self._resolver.members(part.get("properties")).items():
                    if name not in inherited and name != tag_of(base):
                        fields.setdefault(name, []).append(Field(schema, subtype.values, name in required))
        values = [value for subtype in subtypes for value in subtype.values]
        if not base.get("discriminator").get("mapping").value and base.location in self._names:
            values.insert(0, self._names[base.location])
        is_stated = any(map(self._lists_values, self._declarations(base, tag_of(base))))
        return Family(base, tag_of(base), [] if is_stated else list(dict.fromkeys(values)), fields)

    def _parts(self, schema: Node) -> Iterator[Node]:
        """Yield a schema and all that it takes in through `$ref` and `allOf`."""
        pending, seen = [schema], set()
        while pending:
            part = pending.pop()
            if part.location not in seen and isinstance(part.value, dict):
                seen.add(part.location)
                yield part
                pending += reversed(part.get("allOf").items())
                if target := self._resolver.find(part.text("$ref"), part.location):
                    pending.append(target)

    def _declarations(self, schema: Node, name: str) -> list[Node]:
        properties = (self._resolver.members(part.get("properties")) for part in self._parts(schema))
        return [each[name] for each in properties if name in each]

    def _lists_values(self, schema: Node) -> bool:
        return any(part.value.keys() & {"enum", "const", "anyOf", "oneOf"} for part in self._parts(schema))

    def _behind_aliases(self, schema: Node) -> Node:
        if schema.text("$ref") and len(schema.value) == 1:
            return self._resolver.find(schema.text("$ref"), schema.location) or schema
        return schema

    @lazy
    def _named(self) -> dict[str, Node]:
        """The document's named schemas. One that only points into another file is found there."""
        return {name: self._behind_aliases(each) for name, each in named_schemas_of(self._resolver.document).items()}

    @lazy
    def _names(self) -> dict[Location, str]:
        names = {schema.location: name for name, schema in self._named.items()}
        return names | {schema.location: name for name, schema in named_schemas_of(self._resolver.document).items()}

    @lazy
    def _children(self) -> dict[Location, list[Node]]:
        children: dict[Location, list[Node]] = {}
        for schema in self._named.values():
            for part in schema.get("allOf").items():
                if parent := self._resolver.find(part.text("$ref"), part.location):
                    children.setdefault(self._behind_aliases(parent).location, []).append(schema)
        return children
