"""Says which tools are left out of groups and indexes because an earlier tool has their id."""

from collections import defaultdict

from toolcat.display.wording import listing, plural, quoted
from toolcat.documents.positions import find_positions
from toolcat.model import Catalog, Tool

_MOST_EXPLAINED = 5


def repeated_name_warnings(catalog: Catalog) -> list[str]:
    """Return warnings that name every tool which `Catalog.distinct_tools` leaves out."""
    by_id: dict[str, list[Tool]] = defaultdict(list)
    for tool in catalog.tools:
        by_id[tool.id].append(tool)
    repeated = [tools for tools in by_id.values() if len(tools) > 1]
    warnings = _explain(catalog, repeated[:_MOST_EXPLAINED])
    if others := [tools[0].id for tools in repeated[_MOST_EXPLAINED:]]:
        warnings.append(f"later tools called {quoted(others, most=len(others))} are left out for the same reason")
    return warnings


def _explain(catalog: Catalog, repeated: list[list[Tool]]) -> list[str]:
    positions = find_positions(catalog.sources, (tool.locate("name") for tools in repeated for tool in tools))

    def written_at(tool: Tool) -> str:
        location = tool.locate("name")
        line, column = positions[location]
        return f"{location.path}:{line}:{column}"

    return [
        f"{plural(len(later) + 1, 'tool')} are called {quoted([first.id])}; the one at {written_at(first)} is kept, "
        f"and {listing(map(written_at, later))} left out. Give each its own name."
        for first, *later in repeated
    ]
