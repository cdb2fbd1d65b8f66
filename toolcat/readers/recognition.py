"""Tells which format a file is in, and hands it to that reader."""

from pathlib import Path

from toolcat.documents.parsing import Node, SourceFile
from toolcat.errors import too_new
from toolcat.model import Json
from toolcat.readers.mcp import read_mcp
from toolcat.readers.mcpb import is_manifest, read_manifest
from toolcat.readers.other_files import why_no_catalog
from toolcat.readers.providers import is_tool_search
from toolcat.readers.reading import Reading

LISTING_VERSION = 1
"""Of the lists of tools that toolcat writes."""
SLIM_GENERATOR = "toolcat slim"
_EXPECTED = "expected MCP tool definitions or an OpenAPI document, or a provider's tool list, a manifest or a SKILL.md"


def read_tools(file: SourceFile, boundary: Path) -> Reading:
    """The tools in a file. Where there are none, `why_empty` says why."""
    reading = Reading(file, boundary, expanded=file.aliased)
    others = []
    for document in file.documents:
        if _is_openapi(document.value):
            from toolcat.readers.openapi.operations import read_openapi

            read_openapi(document, reading)
        elif is_manifest(document.value):
            read_manifest(document, reading)
        elif instead := why_no_catalog(document.value, file.path):
            reading.why_empty = instead
        else:
            _refuse_newer_format(document, file)
            reading.is_slimmed |= document.text("generator") == SLIM_GENERATOR
            reading.is_derived |= isinstance(document.value, list) and any(map(is_tool_search, document.value[:1]))
            others.append(document)
    if others:
        read_mcp(others, reading)
    if not reading.tools and not reading.why_empty:
        reading.why_empty = reading.defects[0].cause if reading.defects else _EXPECTED
    return reading


def _refuse_newer_format(document: Node, file: SourceFile) -> None:
    version = document.get("format_version")
    if type(version.value) is int and version.value > LISTING_VERSION and "tools" in document.value:
        raise file.error(version.location, too_new(version.value))


def _is_openapi(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    version = value.get("openapi", value.get("swagger"))
    # A package.json may have a script or a dependency of the same name, but not at the top, with these beside it.
    return isinstance(version, str | int | float) and bool(value.keys() & {"info", "paths", "components", "webhooks"})
