"""The configuration that `toolcat init` writes."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tomlkit

from toolcat.model import Catalog

_OPENING = """\
format_version = 1

# Accept today's findings with `toolcat check --write-baseline toolcat-baseline.json`, then uncomment:
# baseline = "toolcat-baseline.json"

# The clients and providers whose limits should be errors:
# targets = ["anthropic", "openai", "claude-code"]

# A catalog is all the tools that one model sees together. List files, folders or globs.
"""


class StarterServer(NamedTuple):
    name: str
    command: Sequence[str]
    url: str


def starter_text(root: Path, catalogs: Sequence[Catalog], server: StarterServer | None) -> str:
    paths_by_name: dict[str, list[str]] = {}
    for catalog in catalogs:
        paths = sorted({Path(os.path.relpath(path, root)).as_posix() for path in catalog.homes})
        # Servers that share a file are seen together.
        if not any(set(paths) <= set(earlier) for earlier in paths_by_name.values()):
            paths_by_name[catalog.name] = paths
    document: dict[str, object] = {}
    if server:
        snapshot = f"mcp/{re.sub(r'[^A-Za-z0-9_-]+', '-', server.name)}.json"
        paths_by_name[server.name] = [snapshot]
        reach = {"url": server.url} if server.url else {"command": list(server.command)}
        document["servers"] = {server.name: {**reach, "snapshot": snapshot}}
    listed = {name: {"paths": paths} for name, paths in paths_by_name.items()}
    return _OPENING + tomlkit.dumps({"catalogs": listed, **document})
