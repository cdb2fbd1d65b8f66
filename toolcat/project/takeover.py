"""Taking over an MCP client's servers: their settings in toolcat's configuration, and the entry that replaces them."""

import glob
import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from toolcat.errors import ToolcatError
from toolcat.live.client_config import read_client_config
from toolcat.live.client_entry import ClientServer
from toolcat.live.clients import Client, entry_text
from toolcat.live.endpoint import Endpoint
from toolcat.live.environment import user_environment, variables_in
from toolcat.live.redaction import Redactor, Secret
from toolcat.model import Json
from toolcat.project import editing
from toolcat.project.catalogs import load_catalogs
from toolcat.project.configuration import Project, find_project
from toolcat.project.listing import may_search
from toolcat.project.starter import catalog_tables, client_catalog, project_to_extend
from toolcat.project.workspace import Workspace

_CATALOG = "agent"
_OPENING = """\
# The servers that `toolcat serve` stands in front of. Each ${VARIABLE} comes from the environment.
format_version = 1

"""


class Takeover(NamedTuple):
    path: Path
    client: Client
    taken: list[Endpoint]
    """The servers that the entry replaces, without their secrets."""
    left: dict[str, str]
    """Why each other server stays in the client."""
    secrets: list[Secret]
    entry: str


def take_over(client_file: str, warn: Callable[[str], None], *, force: bool, isolated: bool) -> Takeover:
    """Write a client's servers into a new configuration, or add them to the one that is there. Nothing is started."""
    project = project_to_extend(force=force, isolated=isolated)
    servers = read_client_config(client_file, Workspace(project, warn).configured_input)
    source = editing.written_path(project, Path(client_file))
    left = {each.endpoint.name: reason for each in servers if (reason := _why_left(each, project, source))}
    taken = [each for each in servers if each.endpoint.name not in left]
    if not taken:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in left.items())
        raise ToolcatError(f"{client_file} has no server that toolcat can take over ({reasons})")

    in_use = [use["name"] for each in servers for use in variables_in(each.endpoint)]
    in_use += [name for each in servers for name in each.inherited]
    redactor = Redactor([*in_use, *editing.variables_used(project)], user_environment())
    new = [
        each._replace(endpoint=redactor.redacted(each.endpoint))
        for each in taken
        if each.endpoint.name not in project.values.get("servers", {})
    ]
    catalog = client_catalog(project) or _unused_catalog_name(project)
    path = project.file
    if path is None:
        path = editing.write_new(project, _OPENING, _settings(project, catalog, new, source))
    elif new:
        editing.add_settings(project, path, _settings(project, catalog, new, source))

    written = find_project(path)
    names = {each.endpoint.name for each in taken}
    endpoints = [endpoint for endpoint, _ in written.snapshots if endpoint.name in names]
    return Takeover(path, taken[0].client, endpoints, left, redactor.secrets, _entry(written, path, catalog, taken))


def _why_left(server: ClientServer, project: Project, source: str) -> str:
    if reason := server.skipped or server.needs_client:
        return reason
    if server.project and server.project.resolve() != project.root.resolve():
        return f"belongs to the project in {server.project}"
    if server.allows.included == ():
        return "has none of its tools enabled"
    configured = project.values.get("servers", {}).get(server.endpoint.name)
    if configured is not None and configured.get("taken-from") != source:
        return f"{project.file} already has a server of this name"
    return ""


def _unused_catalog_name(project: Project) -> str:
    name, number = _CATALOG, 1
    while name in project.catalogs:
        number += 1
        name = f"{_CATALOG}-{number}"
    return name


def _settings(project: Project, catalog: str, servers: Sequence[ClientServer], source: str) -> dict[str, Json]:
    """Return what the configuration gains."""
    snapshots = editing.snapshot_paths(project, [each.endpoint.name for each in servers])
    tables = {
        each.endpoint.name: {**editing.server_table(project, each.endpoint, snapshot), "taken-from": source}
        for each, snapshot in zip(servers, snapshots, strict=True)
    }
    catalogs = {**_catalogs_found_so_far(project), catalog: {"paths": snapshots}}
    settings: dict[str, Json] = {"catalogs": catalogs, "servers": tables}
    if curation := _curation(project, catalog, servers):
        is_only_catalog = {*catalogs, *project.catalogs} == {catalog}
        holder = settings if is_only_catalog else catalogs[catalog]
        holder["curate"] = curation
    return settings


def _catalogs_found_so_far(project: Project) -> dict[str, Json]:
    """Return the catalogs of a configuration that lists none. They must stay checked once discovery ends."""
    if not project.file or project.catalogs or not may_search(project.root):
        return {}
    return catalog_tables(project.root, load_catalogs(project).catalogs)


def _curation(project: Project, catalog: str, servers: Sequence[ClientServer]) -> dict[str, list[str]]:
    """Return the client's tool filters as patterns."""
    keep, drop = [], []
    for server in servers:
        prefix, included = glob.escape(server.endpoint.name), server.allows.included
        keep += [f"{prefix}/*"] if included is None else [f"{prefix}/{glob.escape(name)}" for name in included]
        drop += [f"{prefix}/{glob.escape(name)}" for name in server.allows.excluded]
    if not any("keep" in level.get("curate", {}) for level in (project.values, project.catalogs.get(catalog, {}))):
        # A first `keep` would drop every tool that it does not name.
        earlier = [f"{glob.escape(each.name)}/*" for each in _endpoints_of(project, catalog)]
        keep = [*earlier, *keep] if any(each.allows.included for each in servers) else []
    return {key: patterns for key, patterns in (("keep", keep), ("drop", drop)) if patterns}


def _endpoints_of(project: Project, catalog: str) -> list[Endpoint]:
    paths = set(map(project.path, project.catalogs.get(catalog, {}).get("paths", ())))
    return [endpoint for endpoint, snapshot in project.snapshots if snapshot in paths]


def _entry(project: Project, path: Path, catalog: str, taken: Sequence[ClientServer]) -> str:
    command = [*_toolcat_command(), "serve", "--config", str(path.resolve())]
    if len(project.catalogs) > 1:
        command += ["--catalog", catalog]
    endpoints = _endpoints_of(project, catalog)
    uses = [use for endpoint in endpoints for use in variables_in(endpoint)]
    passed = {name: False for each in taken for name in each.inherited}
    passed |= {use["name"]: False for use in uses}
    passed |= {use["name"]: True for use in uses if use["default"] is None}
    env = _search_path(endpoints)
    passed = {name: is_required for name, is_required in passed.items() if name not in env}
    return entry_text(taken[0].client, taken[0].table, command, env, passed)


def _toolcat_command() -> list[str]:
    """Return a command that starts this installation of toolcat from any folder, whatever PATH is."""
    script = shutil.which(str(Path(sysconfig.get_path("scripts"), "toolcat")))
    # -P keeps the modules in the client's working folder from being imported.
    return [script] if script else [sys.executable, "-P", "-m", "toolcat"]


def _search_path(endpoints: Sequence[Endpoint]) -> dict[str, str]:
    """Return the user's PATH if a server's program is found only on it. A desktop client starts with a bare one."""
    programs = [each.command[0] for each in endpoints if each.command and Path(each.command[0]).name == each.command[0]]
    folders = dict.fromkeys(each for each in os.get_exec_path(user_environment()) if Path(each).is_absolute())
    path = os.pathsep.join(folders)
    is_needed = any(shutil.which(name, path=path) != shutil.which(name, path=os.defpath) for name in programs)
    return {"PATH": path} if is_needed else {}
