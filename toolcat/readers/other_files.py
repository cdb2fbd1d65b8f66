"""Files that mention tools without being catalogs."""

from toolcat.documents.decoding import read_text
from toolcat.errors import InputError, NoToolsError
from toolcat.model import Json, as_object

_REPORT_KEYS = frozenset({"findings", "totals", "groups", "results", "reviews", "rules"})


def why_no_catalog(value: Json, path: str) -> str:
    """What a document is instead, in words; empty if it may be a catalog."""
    if not isinstance(value, dict):
        return ""
    if ("format_version" in value and value.keys() & _REPORT_KEYS) or {"runs", "version"} <= value.keys():
        return "this is a report or index that toolcat wrote, not a catalog"
    if _is_client_config(value):
        return _lists_servers(path)
    if _is_json_schema(value):
        return "this is a JSON Schema, not a list of tools"
    return ""


def refuse_toml(path: str) -> InputError:
    """No catalog is written in TOML, but Codex's list of servers is."""
    from toolcat.documents.toml_text import parse_toml

    is_config = "mcp_servers" in parse_toml(read_text(path), path)
    cause = _lists_servers(path) if is_config else "toolcat reads tools from JSON, YAML and SKILL.md, not from TOML"
    return NoToolsError(path, cause, (1, 1))


def _lists_servers(path: str) -> str:
    from shlex import quote

    command = f"toolcat snapshot --client-config {quote(path)}"
    return f"this client configuration lists servers, not their tools; save those with `{command}`"


def _is_client_config(value: dict[str, Json]) -> bool:
    holders = [value, as_object(value.get("mcp")), *map(as_object, as_object(value.get("projects")).values())]
    tables = [as_object(holder.get(key)) for holder in holders for key in ("mcpServers", "servers")]
    entries = [entry for table in tables for entry in table.values()]
    listed = (entry.get("tools") if isinstance(entry, dict) else entry for entry in [value, *entries])
    if any(isinstance(tool, dict) for tools in listed if isinstance(tools, list) for tool in tools):
        return False
    if any(as_object(entry).keys() & {"command", "url", "httpUrl"} for entry in entries):
        return True
    return not entries and any("mcpServers" in holder for holder in holders)


def _is_json_schema(value: dict[str, Json]) -> bool:
    if value.keys() & {"name", "tools", "inputSchema"}:
        return False
    return "json-schema.org" in str(value.get("$schema")) or (value.get("type") == "object" and "properties" in value)
