"""Tells which format a file is in, and hands it to that reader."""

from pathlib import Path

from toolcat.formats.mcp import read_mcp
from toolcat.formats.reading import Reading
from toolcat.model import Json
from toolcat.source.documents import SourceFile

_REPORT_KEYS = frozenset({"findings", "totals", "groups", "results", "rules"})


def read_tools(file: SourceFile, boundary: Path) -> Reading:
    """The tools in a file. Where there are none, `why_empty` says why."""
    reading = Reading(file, boundary)
    others = []
    for document in file.documents:
        if _is_openapi(document.value):
            from toolcat.formats.openapi.operations import read_openapi

            read_openapi(document, reading)
        elif _is_toolcat_output(document.value):
            reading.why_empty = "this is a report or index that toolcat wrote, not a catalog"
        elif _is_client_config(document.value):
            reading.why_empty = "this client configuration lists servers, not their tools"
        else:
            others.append(document)
    if others:
        read_mcp(others, reading)
    if not reading.tools and not reading.why_empty:
        first_defect = reading.defects[0].cause if reading.defects else ""
        reading.why_empty = first_defect or "expected MCP tool definitions or an OpenAPI document"
    return reading


def _is_openapi(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    version = value.get("openapi", value.get("swagger"))
    # A package.json may have a script or a dependency of the same name, but not at the top, with these beside it.
    return isinstance(version, str | int | float) and bool(value.keys() & {"info", "paths", "components", "webhooks"})


def _is_toolcat_output(value: Json) -> bool:
    return isinstance(value, dict) and "format_version" in value and bool(value.keys() & _REPORT_KEYS)


def _is_client_config(value: Json) -> bool:
    servers = value.get("mcpServers", value.get("servers")) if isinstance(value, dict) else None
    entries = [entry for entry in servers.values() if isinstance(entry, dict)] if isinstance(servers, dict) else []
    defines_tools = any(isinstance(tool, dict) for entry in entries for tool in _listed(entry.get("tools")))
    return not defines_tools and any(entry.keys() & {"command", "url", "httpUrl"} for entry in entries)


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
