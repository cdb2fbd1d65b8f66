"""Follows `$ref` within and across local files, never onto the network or out of the allowed folder."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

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


class References:
    def __init__(self, file: SourceFile, document: Node, boundary: Boundary) -> None:
        self.sources: dict[str, SourceText] = {}
        """The other files that were read."""
        self._boundary = boundary
        self._roots = {file.path: document}
        self._by_real_path = {os.path.realpath(file.path): document}
        self._targets: dict[tuple[str, str], Node] = {}
        self._named: dict[str, dict[str, Node]] = {}
        self._loop_free: set[Location] = set()

    def target(self, reference: str, written_at: Location) -> Node:
        key = written_at.path, reference
        if key not in self._targets:
            self._targets[key] = self._find(reference, written_at.path)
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
        return self._by_real_path[real_path]

    def _names_in(self, path: str) -> dict[str, Node]:
        if path not in self._named:
            self._named[path] = named_schemas(self._roots[path])
        return self._named[path]
