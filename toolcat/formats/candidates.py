"""Which of a folder's files are worth parsing, and which of those count as catalogs."""

import re

from toolcat.formats.reading import Reading

_MARKER = re.compile(
    rb"""\b(?:input_?[sS]chema|function_?[dD]eclarations|toolSpec)["']?\s*:"""
    rb"""|(?:\bopenapi|\bswagger)["']?\s*:\s*["']?[23]"""
)
_HINT = re.compile(rb"""(?:manifest|mcpb|dxt)_version|type["']?\s*:\s*["']?(?:function|namespace)\b""")
_OBJECT = re.compile(rb"""type["']?\s*:\s*["']?(?:object|OBJECT)\b""")
_TEMPLATE = re.compile(rb"\{\{-|\{\{ ?(?:[.$]|(?:include|template|if|range|toYaml|cookiecutter)\b)|\{%[- ]")


def is_marked(data: bytes) -> bool:
    """Whether a file so plainly holds tools that failing to read it is an error."""
    return bool(_MARKER.search(data))


def may_hold_tools(data: bytes) -> bool:
    """Providers' lists and manifests use words that many other files use too."""
    return bool(_HINT.search(data) or (b"parameters" in data and _OBJECT.search(data)))


def is_template(data: bytes) -> bool:
    """Helm and Jinja templates are not valid until they are filled in."""
    return bool(_TEMPLATE.search(data))


def without_restated_manifests(readings: list[Reading]) -> list[Reading]:
    """A bundle's manifest repeats in brief what a snapshot of its server says in full."""
    tools = [tool for reading in readings for tool in reading.tools]
    defined = {tool.server.name for tool in tools if tool.format != "mcpb"} - {""}
    restated = {tool.origin.location.path for tool in tools if tool.format == "mcpb" and tool.server.name in defined}
    return [reading for reading in readings if reading.file.path not in restated]
