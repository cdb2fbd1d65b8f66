"""Applies a curation to a catalog: keeps, drops and edits its tools, and leaves the originals as they are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from toolcat.curate.editing import edited
from toolcat.curate.mentions import Renamer
from toolcat.curate.patterns import ToolFinder
from toolcat.curate.settings import Curation, ToolEdits
from toolcat.model import Catalog, Tool, tools_by_server


def curate(catalog: Catalog, curation: Curation) -> Catalog:
    """Return the curated catalog, which may be empty. Raises `InputError` for an edit that cannot be made."""
    finder = ToolFinder(catalog.tools)
    kept = kept_tools(catalog.tools, curation, finder)
    edits = _edits_by_tool(kept, curation, finder)
    new_names = {tool: each.name.text for tool, each in edits.items() if each.name and each.name.text != tool.name}
    _require_distinct_names(kept, edits, new_names)
    servers = tools_by_server(kept) if new_names else {}
    renamers = {server: Renamer(server, catalog.tools, new_names) for server in servers}
    tools = []
    for original in kept:
        # Mentions come first, so that the owner's own text stays as it was written.
        tool = renamers[original.server.name].in_tool(original) if renamers else original
        tool = edited(tool, edits[original]) if original in edits else tool
        tools.append(tool if tool is original else replace(tool, original=original))
    shown = set(kept)
    dropped = tuple(tool for tool in catalog.tools if tool not in shown)
    gone = {tool.name for tool in dropped} - {tool.name for tool in kept}
    defects = tuple(defect for defect in catalog.defects if defect.tool_name not in gone or defect.is_about_snapshot)
    return replace(catalog, tools=Catalog.of(tools).tools, dropped=dropped, defects=defects)


def kept_tools(tools: Sequence[Tool], curation: Curation, finder: ToolFinder) -> list[Tool]:
    """Return the tools that `keep` matches, or all if there is no `keep`, less those that `drop` matches."""
    wanted = {tool for pattern in curation.keep for tool in finder.matching(pattern.text)}
    unwanted = {tool for pattern in curation.drop for tool in finder.matching(pattern.text)}
    keeps_all = not curation.keep and not curation.keep_nothing
    return [tool for tool in tools if (keeps_all or tool in wanted) and tool not in unwanted]


def is_ambiguous(tools: Sequence[Tool]) -> bool:
    """Whether the tools that an entry names belong to several servers, so that it applies to none."""
    return len({tool.server.name for tool in tools}) > 1


def _edits_by_tool(kept: Sequence[Tool], curation: Curation, finder: ToolFinder) -> dict[Tool, ToolEdits]:
    shown = set(kept)
    edits: dict[Tool, ToolEdits] = {}
    for entry in curation.edits:
        tools = [tool for tool in finder.named(entry.tool.text) if tool in shown]
        for tool in () if is_ambiguous(tools) else tools:
            edits[tool] = edits[tool].then(entry) if tool in edits else entry
    return edits


def _require_distinct_names(
    kept: Sequence[Tool], edits: Mapping[Tool, ToolEdits], new_names: Mapping[Tool, str]
) -> None:
    """Raise if a new name is that of another tool of the same server, since no id could tell the two apart."""
    holders: dict[tuple[str, str], list[Tool]] = defaultdict(list)
    for tool in kept:
        holders[tool.server.name, new_names.get(tool, tool.name)].append(tool)
    for tool, name in reversed(list(new_names.items())):
        other = next((each for each in holders[tool.server.name, name] if each.name != tool.name), None)
        if other and (setting := edits[tool].name):
            clash = f"`{other.id}` is given that name too" if other in new_names else "another tool has that name"
            raise setting.error(f"`{tool.id}` cannot be renamed to `{name}`, since {clash}")
