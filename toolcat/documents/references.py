"""Follows `$ref` within and across local files, never onto the network or out of the allowed folder."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from toolcat.documents.access import Boundary, is_regular_file
from toolcat.documents.decoding import STDIN
from toolcat.documents.parsing import Node, SourceFile, read_file
from toolcat.model import Key, Location, SourceText


class UnresolvedReferenceError(Exception):
    """A `$ref` that was not followed. The message says why."""


class _LoopError(UnresolvedReferenceError):
    pass


def follow_pointer(root: Node, fragment: str) -> Node | None:
    """The value that a URI fragment such as `/$defs/Pet` names."""
    value = root.value
    keys: list[Key] = []
    for part in unquote(fragment).split("/")[1:]:
        key = part.replace("~1", "/").replace("~0", "~")
        if isinstance(value, dict) and key in value:
            keys.append(key)
        elif isinstance(value, list) and re.fullmatch(r"[0-9]{1,9}", key) and int(key) < len(value):
            keys.append(int(key))
        else:
            return None
        value = value[keys[-1]]
    return Node(value, root.location.child(*keys))


def named_schemas(root: Node) -> dict[str, Node]:
    """The objects of a document that name themselves: by `$id`, or as `#anchor`."""
    named: dict[str, Node] = {}
    pending = [root]
    while pending:
        node = pending.pop()
        if identifier := node.text("$id") or node.text("$self"):
            named.setdefault(identifier, node)
        if anchor := node.text("$anchor") or node.text("$dynamicAnchor"):
            named.setdefault(f"#{anchor}", node)
        children = node.items() or node.members().values()
        pending += [child for child in children if isinstance(child.value, dict | list)]
    return named


class _Resource(NamedTuple):
    """A schema with an `$id`, or a whole file. The references inside it are relative to its address."""

    root: Node
    address: str


def _entering(resource: _Resource, node: Node) -> _Resource:
    """Return the resource that a node inside another belongs to: its own, if it has an `$id`."""
    if identifier := (node.text("$id") or node.text("$self")).partition("#")[0]:
        return _Resource(node, _joined(resource.address, identifier))
    return resource


def _joined(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return address


def _resources_in(file: _Resource) -> dict[str, Node]:
    found: dict[str, Node] = {}
    pending = [(file.root, file)]
    while pending:
        node, outer = pending.pop()
        resource = _entering(outer, node)
        if resource is not outer:
            found.setdefault(resource.address, node)
        children = node.items() or node.members().values()
        pending += [(child, resource) for child in children if isinstance(child.value, dict | list)]
    return found


class References:
    def __init__(self, file: SourceFile, document: Node, boundary: Boundary) -> None:
        self.sources: dict[str, SourceText] = {}
        """The other files that were read."""
        self._boundary = boundary
        self._roots = {file.path: document}
        self._by_real_path = {os.path.realpath(file.path): document}
        self._targets: dict[tuple[Location | str, str], Node] = {}
        self._resources: dict[str, dict[str, Node]] = {}
        """By file, the schemas that have an `$id`. Only files in which one may occur are listed."""
        self._list_resources(file)
        self._named: dict[str, dict[str, Node]] = {}
        self._loop_free: set[Location] = set()

    def target(self, reference: str, written_at: Location) -> Node:
        """Return what a reference names, relative to the nearest `$id` around it or else to its file."""
        resource = self._resource_at(written_at) if self._resources else None
        key = resource.root.location if resource else written_at.path, reference
        if key not in self._targets:
            # Many documents have an `$id` and still write their references relative to the file.
            identified = self._find_by_id(reference, resource) if resource else None
            self._targets[key] = identified or self._find(reference, written_at.path)
        return self._targets[key]

    def follow(self, node: Node) -> list[Node]:
        """Return a node, then each one that its `$ref` leads to in turn."""
        chain, seen = [node], {node.location}
        while reference := node.text("$ref"):
            node = self.target(reference, node.location)
            if node.location in seen:
                raise _LoopError(f"`{reference}` leads back to itself")
            chain.append(node)
            seen.add(node.location)
        return chain

    def refuse_loop(self, node: Node) -> None:
        """Raise on a ring of references with no schema in it, which means nothing and would hang a validator."""
        if node.location in self._loop_free:
            return
        try:
            self._loop_free.update(link.location for link in self.follow(node))
        except _LoopError:
            raise
        except UnresolvedReferenceError:
            pass  # A broken link is reported where it is written.

    def _list_resources(self, file: SourceFile) -> None:
        if "$id" in file.source.text or "$self" in file.source.text:
            self._resources[file.path] = _resources_in(self._whole_file(file.path))

    def _whole_file(self, path: str) -> _Resource:
        return _Resource(self._roots[path], Path(path).absolute().as_uri())

    def _resource_at(self, location: Location) -> _Resource:
        node = self._roots[location.path]
        resource = _entering(self._whole_file(location.path), node)
        with suppress(LookupError, TypeError):
            for key in location.keys[len(node.location.keys) :]:
                node = Node(node.value[key], node.location.child(key))
                resource = _entering(resource, node)
        return resource

    def _find_by_id(self, reference: str, resource: _Resource) -> Node | None:
        address, _, fragment = reference.partition("#")
        root: Node | None = resource.root
        if address:
            wanted = _joined(resource.address, address)
            root = next((each[wanted] for each in self._resources.values() if wanted in each), None)
        if root is None:
            return None
        if fragment and not unquote(fragment).startswith("/"):
            return named_schemas(root).get(f"#{fragment}")
        return follow_pointer(root, fragment)

    def _find(self, reference: str, path: str) -> Node:
        address, _, fragment = reference.partition("#")
        root = self._roots[path]
        if address:
            root = self._open(address, path, reference)
        if fragment and not unquote(fragment).startswith("/"):
            found = self._names_in(root.location.path).get(f"#{fragment}")
        else:
            found = follow_pointer(root, fragment)
        if found is None:
            raise UnresolvedReferenceError(f"`{reference}` points at nothing")
        return found

    def _open(self, address: str, from_path: str, reference: str) -> Node:
        if re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|[/\\]{2}", address):
            if named := self._names_in(from_path).get(address):
                return named
            raise UnresolvedReferenceError(f"`{reference}` is remote, and toolcat never fetches a reference")
        if "\0" in unquote(address):
            raise UnresolvedReferenceError(f"`{reference}` is not a file name")
        folder = Path() if from_path == STDIN else Path(from_path).parent
        path = Path(os.path.normpath(folder / unquote(address))).as_posix()
        real_path = os.path.realpath(path)
        if real_path not in self._by_real_path:
            if not self._boundary.holds(real_path):
                raise UnresolvedReferenceError(f"`{reference}` leads out of the repository or the given folder")
            if not is_regular_file(real_path):
                if named := self._names_in(from_path).get(address):
                    return named
                raise UnresolvedReferenceError(f"`{reference}` names a file that does not exist")
            file = read_file(path)
            self.sources[path] = file.source
            self._by_real_path[real_path] = self._roots[path] = file.documents[0]
            self._list_resources(file)
        return self._by_real_path[real_path]

    def _names_in(self, path: str) -> dict[str, Node]:
        if path not in self._named:
            self._named[path] = named_schemas(self._roots[path])
        return self._named[path]
