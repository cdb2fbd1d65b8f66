"""The `manifest.json` of an MCP bundle."""

from toolcat.documents.parsing import Node
from toolcat.model import Defect, DefectKind, Json, Server
from toolcat.readers.mcp import read_listed_tools
from toolcat.readers.reading import Reading
from toolcat.readers.registry import Format, register_format

VERSION_KEYS = frozenset({"manifest_version", "mcpb_version", "dxt_version"})


def _is_manifest(value: Json) -> bool:
    """Whether it is a bundle's. A browser extension's manifest also has a `manifest_version`, but as a number."""
    if not isinstance(value, dict) or not value.keys() & VERSION_KEYS:
        return False
    versioned = any(isinstance(value.get(key), str) for key in VERSION_KEYS)
    return isinstance(value.get("server"), dict) or (versioned and "tools" in value)


def _read_manifests(documents: list[Node], reading: Reading) -> None:
    for manifest in documents:
        _read_manifest(manifest, reading)


def _read_manifest(manifest: Node, reading: Reading) -> None:
    replies = [vendor.get("static_responses") for vendor in manifest.get("_meta").members().values()]
    reply = next((each for each in replies if each.get("tools/list").get("tools").items()), Node({}, manifest.location))
    server = Server(manifest.text("name"), instructions=reply.get("initialize").text("instructions"))
    full = reply.get("tools/list").get("tools").items()
    defined = {tool.text("name") for tool in full} - {""}
    brief = [tool for tool in manifest.get("tools").items() if tool.text("name") not in defined]
    read_listed_tools(full + brief, server, "mcpb", reading)
    if not isinstance(manifest.get("tools").value, list | None):
        reading.defects.append(Defect(DefectKind.MALFORMED, "`tools` is not a list", manifest.location.child("tools")))
    reading.certain = bool(reading.tools or reading.defects)
    if not reading.certain:
        reading.why_empty = "this bundle's manifest lists no tools; save the server's own with `toolcat snapshot`"
    elif manifest.get("tools_generated").value is True:
        cause = "`tools_generated` is set, so the server has more tools than these"
        reading.defects.append(Defect(DefectKind.PARTIAL, cause, manifest.location.child("tools_generated")))


def without_restated_manifests(readings: list[Reading]) -> list[Reading]:
    """Drop the manifests that repeat in brief what a snapshot of the same server says in full."""
    tools = [tool for reading in readings for tool in reading.tools]
    defined = {tool.server.name for tool in tools if tool.format != "mcpb"} - {""}
    restated = {tool.origin.location.path for tool in tools if tool.format == "mcpb" and tool.server.name in defined}
    return [reading for reading in readings if reading.file.path not in restated]


register_format(Format(_is_manifest, _read_manifests, hint=rb"(?:manifest|mcpb|dxt)_version"))
