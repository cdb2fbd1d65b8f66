"""MCP tool definitions, in each wrapping that people save them in."""

from toolcat.formats.reading import Reading
from toolcat.model import Defect, Json, Key, Origin, Server, Tool
from toolcat.source.documents import Node

UNNAMED = Server("")
"""Stands in until a name is guessed from the path."""

_SCHEMA_KEYS = ("inputSchema", "input_schema")
_RESPELLED = {"input_schema": "inputSchema", "output_schema": "outputSchema"}
_TOOL_KEYS = frozenset({"name", "title", "description", "annotations", "outputSchema", "icons", "execution", "_meta"})
_FIELD_TYPES = {"description": str, "title": str, "annotations": dict, "_meta": dict}
_TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    type(None): "null",
}


def type_name(value: Json) -> str:
    return _TYPE_NAMES[type(value)]


def read_mcp(documents: list[Node], reading: Reading) -> None:
    reader = _Reader(reading)
    if len(documents) == 1:
        reading.is_single_tool = _is_tool(documents[0].value)
        reader.read_document(documents[0], UNNAMED)
    else:
        reader.read_sequence(documents, UNNAMED)
    reading.defects += reader.open_cursors.values()


def _is_tool(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    if any(key in value for key in _SCHEMA_KEYS):
        return True
    return "name" in value and "description" in value and value.keys() <= _TOOL_KEYS


def _is_scrap_of_tool(value: Json) -> bool:
    return isinstance(value, dict) and bool(value) and value.keys() <= _TOOL_KEYS


def _is_listing(value: Json) -> bool:
    return isinstance(value, dict) and not _is_tool(value) and bool(value.keys() & {"tools", "jsonrpc", "result"})


def _holds_tools(value: Json) -> bool:
    return any(map(_is_tool, value)) if isinstance(value, list) else _is_listing(value)


class _Reader:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.open_cursors: dict[str, Defect] = {}
        """By server. A later page closes the cursor of the page before it."""

    def read_document(self, node: Node, server: Server) -> None:
        if isinstance(node.value, list):
            self.read_sequence(node.items(), server)
        elif _is_tool(node.value):
            self._read_tool(node, server)
        elif _is_listing(node.value):
            self._read_listing(node, server)
        else:
            self._read_server_map(node)

    def read_sequence(self, nodes: list[Node], server: Server) -> None:
        """Tools, or pages of them."""
        if not any(_is_tool(node.value) or _holds_tools(node.value) for node in nodes):
            return
        for node in nodes:
            if _holds_tools(node.value):
                self.read_document(node, server)
            else:
                self._read_tool(node, server)

    def _read_server_map(self, node: Node) -> None:
        members = node.members()
        is_map = any(_holds_tools(member.value) for member in members.values())
        for name, member in members.items():
            if name in ("servers", "mcpServers") and not _holds_tools(member.value):
                self._read_server_map(member)
            elif _holds_tools(member.value):
                self.read_document(member, Server(name, declared=True))
            elif is_map and any(_is_scrap_of_tool(item.value) for item in member.items()):
                # Beside sound servers, one whose every tool is incomplete must not vanish.
                for item in member.items():
                    self._read_tool(item, Server(name, declared=True))

    def _read_listing(self, node: Node, server: Server) -> None:
        if name := node.text("server") or node.get("serverInfo").text("name"):
            server = Server(name, declared=bool(node.text("server")))
        if instructions := node.text("instructions"):
            server = Server(server.name, server.declared, instructions)
        if "jsonrpc" in node.value and node.value.get("error") is not None:
            cause = node.get("error").text("message") or "no message"
            raise self._reading.file.error(node.location.child("error"), f"this reply is a JSON-RPC error: {cause}")
        if "tools" not in node.value:
            if _holds_tools(node.value.get("result")):
                self.read_document(node.get("result"), server)
            return
        tools = node.get("tools")
        if not isinstance(tools.value, list):
            self._reading.why_empty = f"`tools` is {type_name(tools.value)}, not a list"
            self._reading.defects.append(Defect("malformed-tool", self._reading.why_empty, tools.location))
            return
        if not tools.value:
            self._reading.why_empty = "`tools` is empty"
        for item in tools.items():
            self._read_tool(item, server)
        self.open_cursors.pop(server.name, None)
        for key in ("nextCursor", "next_cursor"):
            # An empty cursor also means that there is more.
            if node.value.get(key) is not None:
                cause = f"`{key}` is set, so this is one page of a longer list and totals are partial"
                self.open_cursors[server.name] = Defect("partial-catalog", cause, node.location.child(key))

    def _read_tool(self, node: Node, server: Server) -> None:
        defects = self._reading.defects
        if not isinstance(node.value, dict):
            defects.append(Defect("malformed-tool", f"a tool is {type_name(node.value)}, not an object", node.location))
            return
        definition, moved = _respell(node)
        self._reading.certain |= isinstance(definition.get("inputSchema"), dict)
        name = definition.get("name")
        if not isinstance(name, str) or not name.strip():
            problem = "missing" if name is None else "empty" if isinstance(name, str) else type_name(name)
            defects.append(Defect("malformed-tool", f"a tool's `name` is {problem}", node.location.child("name")))
            return
        for key, expected in _FIELD_TYPES.items():
            if (value := definition.get(key)) is not None and not isinstance(value, expected):
                cause = f"`{key}` is {type_name(value)}, not {_TYPE_NAMES[expected]}"
                defects.append(Defect("malformed-tool", cause, node.location.child(key), name))
        meta = definition.get("_meta")
        meta = meta if isinstance(meta, dict) else {}
        if isinstance(own_server := meta.get("server"), str) and own_server:
            server = Server(own_server, True, server.instructions if own_server == server.name else "")
        deprecated = True in (definition.get("deprecated"), meta.get("deprecated"))
        origin = Origin(node.location, moved)
        self._reading.tools.append(Tool(name, definition, origin, server, deprecated=deprecated))


def _respell(node: Node) -> tuple[dict[str, Json], dict[Key, Origin] | None]:
    """Python SDK dumps spell fields in snake_case."""
    renamed = {old: new for old, new in _RESPELLED.items() if old in node.value and new not in node.value}
    if not renamed:
        return node.value, None
    definition = {renamed.get(key, key): value for key, value in node.value.items()}
    return definition, {new: Origin(node.location.child(old)) for old, new in renamed.items()}
