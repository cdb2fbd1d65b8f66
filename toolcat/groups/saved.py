"""The owner's groups file. Once it exists it is the truth, and toolcat only adds and drops tools."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from toolcat.display.wording import collapse
from toolcat.documents.decoding import read_text
from toolcat.documents.toml_text import parse_toml
from toolcat.errors import InputError, too_new, unknown
from toolcat.groups.placement import place_tools
from toolcat.groups.proposal import propose_groups
from toolcat.model import Catalog, Group, Json, Tool, type_name

FORMAT_VERSION = 1
_SHAPE = {"format_version": int, "pinned": list, "boilerplate": list, "lines": dict, "group": list}
_GROUP_SHAPE = {"name": str, "description": str, "parent": str, "tools": list}
_OPENING = f"""\
# The groups of a tool catalog. Rename them, describe them and move tools freely: `toolcat groups --write`
# only places new tools and drops removed ones, and keeps your comments.
format_version = {FORMAT_VERSION}

# Tools to keep loaded on every turn.
pinned = []

# Text that many tools share, which index lines leave out.
boilerplate = []

# Your own index line for any tool: tool_name = "When to use it."
[lines]
"""


@dataclass(frozen=True)
class Arrangement:
    """A catalog's groups, and what else the owner has decided about its index."""

    groups: list[Group]
    lines: Mapping[Tool, str] = field(default_factory=dict)
    pinned: frozenset[Tool] = frozenset()
    boilerplate: frozenset[str] | None = None
    """Saved so that adding one tool does not change the others' lines."""
    placed: Mapping[Tool, str] = field(default_factory=dict)
    """Tools that the file does not list yet, and the group that each joins."""
    dropped: tuple[str, ...] = ()


class OtherCatalogError(InputError):
    """The file lists none of this catalog's tools."""


def arrange(catalog: Catalog, path: Path | None = None) -> Arrangement:
    """The saved groups brought up to date, or a proposal where there is no file."""
    if path is None:
        return Arrangement(propose_groups(catalog))
    saved = _read(path)
    named = tools_by_name(catalog)
    groups, homes, dropped = [], dict[Tool, str](), []
    for entry in saved.get("group", ()):
        members = []
        for name in entry.get("tools", ()):
            if name not in named:
                dropped.append(name)
            elif (tool := named[name]) in homes:
                raise InputError(str(path), f"`{name}` is listed in `{homes[tool]}` and in `{entry['name']}`; keep one")
            else:
                homes[tool] = entry["name"]
                members.append(tool)
        description, parent = (collapse(entry.get(key, "")) for key in ("description", "parent"))
        groups.append(Group(entry["name"], description, tuple(members), parent))
    if not homes:
        raise OtherCatalogError(str(path), "none of its tools is in this catalog; name another file with --groups")
    groups = [group for group in groups if group.tools]
    new = sorted((tool for tool in catalog.distinct_tools if tool not in homes), key=lambda tool: tool.id)
    placed = place_tools(groups, new)
    return Arrangement(
        [replace(group, tools=(*group.tools, *(t for t in placed if placed[t] == group.name))) for group in groups],
        {named[name]: line for name, line in saved.get("lines", {}).items() if name in named},
        frozenset(named[name] for name in saved.get("pinned", ()) if name in named),
        frozenset(saved["boilerplate"]) if "boilerplate" in saved else None,
        placed,
        tuple(dropped),
    )


def tools_by_name(catalog: Catalog) -> dict[str, Tool]:
    """Tools under each name that they may have had, since a new server can qualify an id or unqualify it."""
    named = {tool.id: tool for tool in catalog.distinct_tools}
    for tool in list(named.values()):
        named.setdefault(tool.name, tool)
        named.setdefault(tool.qualified_name, tool)
    return named


def new_file(groups: list[Group], boilerplate: list[str]) -> str:
    import tomlkit

    def listed(items: list[str]) -> str:
        return "[\n" + "".join(f"  {tomlkit.string(item).as_string()},\n" for item in items) + "]"

    text = _OPENING.replace("boilerplate = []", f"boilerplate = {listed(boilerplate)}") if boilerplate else _OPENING
    for group in groups:
        fields = {"name": group.name, "description": group.description} | (
            {"parent": group.parent} if group.parent else {}
        )
        text += f"\n[[group]]\n{tomlkit.dumps(fields)}tools = {listed([tool.id for tool in group.tools])}\n"
    return text


def updated_file(path: Path, arrangement: Arrangement) -> str:
    import tomlkit

    document: Any = tomlkit.parse(read_text(str(path)))
    dropped = set(arrangement.dropped)
    for entry in document["group"]:
        listed = entry.get("tools", ())
        for number in reversed(range(len(listed))):
            if listed[number] in dropped:
                del listed[number]
        for tool, home in arrangement.placed.items():
            if home == entry["name"]:
                listed.append(tool.id)
    return str(tomlkit.dumps(document))


def _read(path: Path) -> dict[str, Json]:
    saved = parse_toml(read_text(str(path)), str(path))
    if isinstance(version := saved.get("format_version"), int) and version > FORMAT_VERSION:
        raise InputError(str(path), too_new(version))
    _require_shape(path, saved, _SHAPE)
    names = set()
    for entry in saved.get("group", ()):
        if not isinstance(entry, dict) or not entry.get("name"):
            raise InputError(str(path), "each [[group]] needs a `name`")
        _require_shape(path, entry, _GROUP_SHAPE)
        if entry["name"] in names:
            raise InputError(str(path), f"two groups are called `{entry['name']}`; merge them or rename one")
        names.add(entry["name"])
    return saved


def _require_shape(path: Path, table: dict[str, Json], shape: Mapping[str, type]) -> None:
    for key, value in table.items():
        if key not in shape:
            raise InputError(str(path), unknown("key", key, shape))
        if not isinstance(value, shape[key]):
            raise InputError(str(path), f"`{key}` must be {type_name(shape[key]())}")
        members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if key != "group" and not all(isinstance(member, str) for member in members):
            raise InputError(str(path), f"`{key}` must hold only text; quote any name that has a dot in it")
