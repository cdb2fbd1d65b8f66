"""The servers that an MCP client's configuration lists. Reading one starts nothing."""

import os
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from pathlib import Path

from toolcat.documents.decoding import read_text
from toolcat.documents.json_text import parse_json
from toolcat.documents.toml_text import parse_toml
from toolcat.errors import InputError
from toolcat.live.client_entry import ClientServer, Scope, home_folder, name_filter, read_entry
from toolcat.live.clients import Client, client_of
from toolcat.model import Json, as_object

_CLIENT_FOLDERS = frozenset({".vscode", ".cursor", ".codex", ".gemini", ".claude", ".claude-plugin"})
_PLUGIN_FOLDER = ".claude-plugin"
_PLUGIN_ROOT, _PROJECT_DIR = "CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR"


def read_client_config(path: str, admit: Callable[[Path], Path]) -> list[ClientServer]:
    """Return every server of a Claude, Cursor, VS Code, Codex or Gemini CLI configuration, under distinct names.

    `admit` is given each file that the configuration names, and raises InputError if it may not be read.
    """
    servers: dict[str, ClientServer] = {}
    file = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its place
    for table, scope in _server_tables(_parse(path), file, admit):
        for name, entry in table.items():
            unique = _unused_name(name, scope.workspace, servers)
            server = read_entry(name, entry, scope)
            servers[unique] = server._replace(endpoint=replace(server.endpoint, name=unique))
    if not servers:
        raise InputError(path, "no servers found: expected some under `mcpServers`, `servers` or `mcp_servers`")
    return list(servers.values())


def _unused_name(name: str, workspace: Path, taken: Container[str]) -> str:
    """Return the name itself if it is free, or else with the workspace's name, or else with a number."""
    candidate = f"{workspace.name}-{name}" if name in taken else name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def _parse(path: str) -> dict[str, Json]:
    text = read_text(path)
    if path.lower().endswith(".toml") or re.search(r"^\[mcp_servers\b", text, re.M):
        return parse_toml(text, path)
    values, _ = parse_json(text, path)
    return as_object(values[0]) if len(values) == 1 else {}


def _server_tables(
    config: dict[str, Json], file: Path, admit: Callable[[Path], Path]
) -> Iterator[tuple[dict[str, Json], Scope]]:
    """Yield each table of servers by name, wherever a client keeps one, with what its servers share."""
    in_client_folder = file.parent.name in _CLIENT_FOLDERS
    folder = file.parent.parent if in_client_folder else file.parent
    is_personal = folder == home_folder()
    general, listed = as_object(config.get("mcp")), as_object(config.get("mcpServers"))
    client = client_of(file, config)
    workspace = Path.cwd() if is_personal else folder
    scope = Scope(
        workspace,
        admit,
        starts_in_workspace=not is_personal and (in_client_folder or file.name == ".mcp.json"),
        client=client,
        enabled=name_filter(general.get("allowed"), general.get("excluded")),
        table=("mcpServers",),
        provided=_claude_variables(workspace, config) if client is Client.CLAUDE_CODE else {},
    )
    tables = {
        ("mcpServers",): listed,
        ("servers",): config.get("servers"),
        ("mcp", "servers"): general.get("servers"),
        ("mcp_servers",): config.get("mcp_servers"),
    }
    for keys, table in tables.items():
        yield as_object(table), replace(scope, table=keys)
    # A plugin's file may hold its servers at the top.
    if file.name == ".mcp.json" and not any(tables.values()):
        yield {name: entry for name, entry in config.items() if as_object(entry).keys() & {"command", "url"}}, scope
    for place, project in as_object(config.get("projects")).items():
        own_scope = replace(
            scope,
            workspace=Path(place),
            starts_in_workspace=True,
            enabled=name_filter(None, as_object(project).get("disabledMcpServers")),
            table=("projects", place, "mcpServers"),
            project=Path(place),
            provided={_PROJECT_DIR: place},
        )
        yield as_object(as_object(project).get("mcpServers")), own_scope


def _claude_variables(folder: Path, config: dict[str, Json]) -> dict[str, str]:
    """Return what Claude Code sets for the servers that a project's or a plugin's folder defines."""
    if (folder / _PLUGIN_FOLDER / "plugin.json").is_file():
        plugin = str(folder)
    elif _PLUGIN_ROOT in str(config):
        plugin = os.environ.get(_PLUGIN_ROOT) or str(folder)
    else:
        return {_PROJECT_DIR: str(folder)}
    return {_PROJECT_DIR: str(Path.cwd()), _PLUGIN_ROOT: plugin}
