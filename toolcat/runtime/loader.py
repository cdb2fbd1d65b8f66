"""Reads a JSON index at run time."""

import os
from collections.abc import Callable
from copy import deepcopy
from typing import TypeVar

from toolcat.documents.parsing import Node, SourceFile, read_file
from toolcat.index.model import FORMAT_VERSION, Index, IndexEntry, Section
from toolcat.index.shapes import Shape
from toolcat.model import Json, Origin, Server, Tool, is_text_list
from toolcat.runtime.conversation import MOST_LOADED, SEARCH_DEFINITION, Conversation
from toolcat.runtime.directory import Directory

_Value = TypeVar("_Value")
_KINDS: dict[object, str] = {str: "a string", list: "a list", dict: "an object", bool: "true or false"}
_REMEDY = "write it with `toolcat index --format json`"


class LoadedIndex:
    """An index that is ready to serve. One can be shared by any number of conversations."""

    def __init__(self, prompt: str, index: Index) -> None:
        self.prompt = prompt
        """The text for the system prompt."""
        self._directory = Directory(index)

    @property
    def search_tool(self) -> dict[str, Json]:
        """The definition of `search_tools`, in MCP's shape."""
        return deepcopy(SEARCH_DEFINITION)

    def conversation(self, *, shape: Shape = "mcp", limit: int = MOST_LOADED, brief: bool = False) -> Conversation:
        """Start a conversation that keeps `limit` tools loaded, besides those that always are.

        With `brief`, a search's reply names what it loaded, and leaves the definitions to `Conversation.tools`.
        """
        return Conversation(self._directory, shape, limit, brief=brief)


def load_index(path: str | os.PathLike[str]) -> LoadedIndex:
    """Read what `toolcat index --format json` wrote. Raises `InputError` for any other file."""
    file = read_file(os.fspath(path))
    root = file.documents[0]
    version = root.get("format_version")
    if type(version.value) is int and version.value > FORMAT_VERSION:
        cause = f"this index has format version {version.value}, and this toolcat reads {FORMAT_VERSION}"
        raise file.error(version.location, f"{cause}; upgrade toolcat")
    if version.value != FORMAT_VERSION or "prompt" not in root.value or len(file.documents) > 1:
        raise file.error(root.location, f"not a JSON index; {_REMEDY}")
    reader = _Reader(file)
    return LoadedIndex(reader.field(root, "prompt", str), reader.index(root))


class _Reader:
    """Turns the JSON of an index into an `Index`, and says where it is damaged."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._ids: set[str] = set()

    def index(self, root: Node) -> Index:
        index = Index(tuple(map(self._section, self._items(root, "groups"))))
        if not self._ids:
            raise self._damaged(root, "it holds no tools")
        return index

    def field(self, node: Node, key: str, kind: Callable[[], _Value], *, optional: bool = False) -> _Value:
        value: _Value | None = node.get(key).value
        if value is None and optional:
            return kind()
        if value is None or type(value) is not kind:
            raise self._damaged(node if value is None else node.get(key), f"`{key}` must be {_KINDS[kind]}")
        return value

    def _items(self, node: Node, key: str) -> list[Node]:
        self.field(node, key, list)
        return node.get(key).items()

    def _section(self, node: Node) -> Section:
        return Section(
            self.field(node, "name", str),
            self.field(node, "description", str, optional=True),
            tuple(map(self._entry, self._items(node, "tools"))),
            self.field(node, "parent", str, optional=True),
        )

    def _entry(self, node: Node) -> IndexEntry:
        tool_id, name = self.field(node, "id", str), self.field(node, "name", str)
        server = Server(self.field(node, "server", str, optional=True))
        origin = Origin(node.location.child("definition"))
        definition: dict[str, Json] = self.field(node, "definition", dict)
        document = self.field(node, "document", str, optional=True)
        written_for = self.field(node, "provider", str, optional=True) or "mcp"
        tool = Tool(
            name,
            definition,
            origin,
            server,
            written_for,
            qualified=tool_id != name,
            document=document,
            keywords=self._keywords(node),
        )
        if not name or tool.id != tool_id:
            raise self._damaged(node, f"the id `{tool_id}` does not match its tool's name and server")
        if tool_id in self._ids:
            raise self._damaged(node, f"`{tool_id}` is listed twice")
        self._ids.add(tool_id)
        line = self.field(node, "line", str, optional=True)
        return IndexEntry(tool, line, self.field(node, "always_loaded", bool, optional=True))

    def _keywords(self, node: Node) -> tuple[str, ...]:
        keywords: list[str] = self.field(node, "keywords", list, optional=True)
        if not is_text_list(keywords):
            raise self._damaged(node.get("keywords"), "`keywords` must hold only strings")
        return tuple(keywords)

    def _damaged(self, node: Node, cause: str) -> Exception:
        return self._file.error(node.location, f"damaged index: {cause}; {_REMEDY}")
