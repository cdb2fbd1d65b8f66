"""Which of a folder's files are worth parsing, and which of those count as catalogs."""

import re

from toolcat.errors import InputError
from toolcat.readers.reading import Reading

_MARKER = re.compile(
    rb"""\b(?:input_?[sS]chema|function_?[dD]eclarations|toolSpec)["']?\s*:"""
    rb"""|(?:\bopenapi|\bswagger)["']?\s*:\s*["']?[23]"""
)
_HINT = re.compile(rb"""(?:manifest|mcpb|dxt)_version|type["']?\s*:\s*["']?(?:function|namespace)\b""")
_EMPTY_LIST = re.compile(rb"""tools["']?\s*+:\s*+\[\s*+\]""")
_OBJECT = re.compile(rb"""type["']?\s*:\s*["']?(?:object|OBJECT)\b""")
_TEMPLATE = re.compile(rb"\{\{-|\{\{ ?(?:[.$]|(?:include|template|if|range|toYaml|cookiecutter)\b)|\{%[- ]")


def is_marked(data: bytes) -> bool:
    """Whether a file so plainly holds tools that failing to read it is an error."""
    return bool(_MARKER.search(data))


def may_hold_tools(data: bytes) -> bool:
    """Providers' lists and manifests use words that many other files use too."""
    return bool(_HINT.search(data) or _EMPTY_LIST.search(data) or (b"parameters" in data and _OBJECT.search(data)))


def opens_as_data(data: bytes) -> bool:
    return bool(re.match(rb"[\s\xef\xbb\xbf\xfe\xff]*+(?:[\[{]|---|(?:tools|openapi|swagger):)", data))


def is_template(data: bytes, error: InputError) -> bool:
    """Helm and Jinja templates are not valid until they are filled in."""
    if not error.cause.startswith(("invalid", "a key must")) or "merge conflict" in error.cause:
        return False
    if error.cause.startswith("invalid JSON") and error.position:
        # JSON fails at the placeholder itself. One elsewhere is only part of a description.
        line, column = error.position
        text = b"".join(data.splitlines()[line - 1 : line]).decode(errors="replace")
        data = text[max(column - 3, 0) : column + 20].encode()
        return b"{{" in data or b"{%" in data
    return bool(_TEMPLATE.search(data))


def without_restated_manifests(readings: list[Reading]) -> list[Reading]:
    """A bundle's manifest repeats in brief what a snapshot of its server says in full."""
    tools = [tool for reading in readings for tool in reading.tools]
    defined = {tool.server.name for tool in tools if tool.format != "mcpb"} - {""}
    restated = {tool.origin.location.path for tool in tools if tool.format == "mcpb" and tool.server.name in defined}
    return [reading for reading in readings if reading.file.path not in restated]
