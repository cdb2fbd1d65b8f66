"""The configuration that `toolcat init` writes."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tomlkit

from toolcat.documents.files import relative_path
from toolcat.documents.writing import FileKind, Limits, Output, write_output
from toolcat.errors import InputError, ToolcatError, raise_if_any
from toolcat.model import Catalog
from toolcat.project.configuration import FILE_NAME, Project, find_project
from toolcat.project.discovery import discover
from toolcat.readers.source.languages import language_of

_OPENING = """\
format_version = 1

# Accept today's findings with `toolcat check --write-baseline toolcat-baseline.json`, then uncomment:
# baseline = "toolcat-baseline.json"

# The clients and providers whose limits should be errors:
# targets = ["anthropic", "openai", "claude-code"]

"""
_ABOUT_CATALOGS = "# A catalog is all the tools that one model sees together. List files, folders or globs.\n"
_ABOUT_DISCOVERY = "# No catalogs are listed, so toolcat finds each server's tools on every run, wherever they move.\n"


class StarterServer(NamedTuple):
    """How to reach a server whose tools need a snapshot. Without a name, it takes the repository's."""

    name: str
    command: Sequence[str]
    url: str


class Started(NamedTuple):
    path: Path
    catalogs: list[Catalog]


def start_project(server: StarterServer | None, *, force: bool, isolated: bool) -> Started:
    """Write a first configuration, which lists the catalogs that the repository holds."""
    project = Project()
    path = project.root / FILE_NAME
    if not force and (existing := path if path.exists() else find_project(isolated=isolated).file):
        raise ToolcatError(f"{existing} already configures toolcat; edit it, or pass --force to write {path} anew")
    if server and not server.name:
        server = server._replace(name=re.sub(r"[^\w-]+", "-", project.root.resolve().name) or "server")
    found = discover(project.root)
    # A server whose source cannot be read is just what a COMMAND is for.
    unread = [error for error in found.errors if isinstance(error, InputError)]
    raise_if_any([error for error in unread if not (server and language_of(error.path))])
    if not server and not found.catalogs:
        raise ToolcatError(
            "no tool definitions found here. To get the tools from a running server, say how to start it: "
            "toolcat init -- COMMAND"
        )
    # --force may replace a configuration however broken, but no other file that a link leads to.
    kind = FileKind("a configuration", lambda text: not path.is_symlink())
    write_output(Output(path, Limits(project.boundary, kind)), _starter_text(project.root, found.catalogs, server))
    return Started(path, found.catalogs)


def _starter_text(root: Path, catalogs: Sequence[Catalog], server: StarterServer | None) -> str:
    paths_by_name: dict[str, list[str]] = {}
    for catalog in catalogs:
        paths = sorted({relative_path(path, root).as_posix() for path in catalog.homes})
        # Servers that share a file are seen together.
        if not any(set(paths) <= set(earlier) for earlier in paths_by_name.values()):
            paths_by_name[catalog.name] = paths
    document: dict[str, object] = {}
    if server:
        snapshot = f"mcp/{re.sub(r'[^A-Za-z0-9_-]+', '-', server.name)}.json"
        paths_by_name[server.name] = [snapshot]
        reach = {"url": server.url} if server.url else {"command": list(server.command)}
        document["servers"] = {server.name: {**reach, "snapshot": snapshot}}
    if any(tool.module for catalog in catalogs for tool in catalog.tools):
        return _OPENING + _ABOUT_DISCOVERY + (f"\n{tomlkit.dumps(document)}" if document else "")
    listed = {name: {"paths": paths} for name, paths in paths_by_name.items()}
    return _OPENING + _ABOUT_CATALOGS + tomlkit.dumps({"catalogs": listed, **document})
