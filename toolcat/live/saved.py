"""Snapshots on disk: their file names, reading them back, and how they differ from a fresh one."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from toolcat.display.escaping import json_document
from toolcat.display.wording import quoted
from toolcat.documents.decoding import read_text
from toolcat.documents.json_text import parse_json
from toolcat.errors import InputError
from toolcat.live.snapshots import name_of
from toolcat.model import Json

# At the top of a file, these keys would be read as one server's listing or as one tool.
_MEANINGFUL_KEYS = frozenset({"tools", "result", "jsonrpc", "name", "inputSchema", "input_schema"})


def file_names(servers: Iterable[str]) -> list[str]:
    """Safe on every system, and distinct even where case is ignored."""
    names: dict[str, str] = {}
    for server in servers:
        stem = re.sub(r"[^\w-]+", "-", server).strip("-")[:60] or "server"
        if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", stem):
            stem += "-server"
        name, number = stem, 1
        while name.casefold() in names:
            number += 1
            name = f"{stem}-{number}"
        names[name.casefold()] = f"{name}.json"
    return list(names.values())


def read_saved(path: Path) -> dict[str, Json] | None:
    try:
        values = parse_json(read_text(str(path)), str(path))[0] if path.is_file() else []
    except (InputError, OSError):
        return None
    return values[0] if len(values) == 1 and isinstance(values[0], dict) else None


def server_map(snapshots: dict[str, Json]) -> dict[str, Json]:
    return {f"{name} (server)" if name in _MEANINGFUL_KEYS else name: each for name, each in snapshots.items()}


def read_server_map(path: Path) -> dict[str, Json]:
    saved = (read_saved(path) or {}).items()
    return {str(each.get("server", key)): each for key, each in saved if isinstance(each, dict) and "tools" in each}


def differences(saved: dict[str, Json], fresh: dict[str, Json]) -> list[str]:
    """Layout and the order of keys and tools do not count: formatters and some servers shuffle them."""
    fresh = parse_json(json_document(fresh), "")[0][0]
    old, new = _by_name(saved.get("tools")), _by_name(fresh["tools"])
    tools = {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "changed": [name for name in new if name in old and sorted(old[name]) != sorted(new[name])],
    }
    fields = {"server": "the server's name", "serverInfo": "`serverInfo`", "instructions": "the instructions"}
    return [f"{change} {quoted(names, most=20)}" for change, names in tools.items() if names] + [
        f"{label} changed" for key, label in fields.items() if saved.get(key) != fresh.get(key)
    ]


def _by_name(tools: Json) -> dict[str, list[str]]:
    named = defaultdict(list)
    for tool in tools if isinstance(tools, list) else ():
        named[name_of(tool) or "(unnamed)"].append(json.dumps(tool, sort_keys=True))
    return named
