"""Finds the same catalog and the same tool in two versions, whatever their files are called."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence

from toolcat.model import Catalog, Json, Tool
from toolcat.schema.parts import required_names


def match_catalogs(old: Sequence[Catalog], new: Sequence[Catalog]) -> list[tuple[Catalog, Catalog]]:
    """Pair catalogs by the tools that they share, else by name. One that a side lacks is empty there."""
    holders = defaultdict(list)
    for number, catalog in enumerate(old):
        for name in {tool.name for tool in catalog.tools}:
            holders[name].append(number)
    numbers = {catalog.name: number for number, catalog in enumerate(old)}
    candidates = []
    for after, catalog in enumerate(new):
        names = {tool.name for tool in catalog.tools}
        shared = Counter(before for name in names for before in holders.get(name, ()))
        if catalog.name in numbers:
            shared[numbers[catalog.name]] += 0
        for before, count in shared.items():
            same_name = old[before].name == catalog.name
            if same_name or 2 * count >= min(len(names), len(old[before].tools)):
                candidates.append((not (same_name and count), -count, after, before))
    partners: dict[int, int] = {}
    unpaired = dict(enumerate(old))
    for _, _, after, before in sorted(candidates):
        if after not in partners and before in unpaired:
            del unpaired[before]
            partners[after] = before
    pairs = [(old[partners[n]] if n in partners else Catalog((), each.name), each) for n, each in enumerate(new)]
    return pairs + [(each, Catalog((), each.name)) for each in unpaired.values()]


def match_tools(old: Sequence[Tool], new: Sequence[Tool]) -> dict[Tool, Tool]:
    """Each old tool that is still there, with its new self. Guessed server names only break ties."""
    forms = {tool: _canonical(_fields(tool)) for tool in (*old, *new)}
    clues: list[Callable[[Tool], Hashable]] = [
        lambda tool: (tool.server.name, forms[tool]),
        lambda tool: forms[tool],
        lambda tool: tool.server.name,
        lambda tool: tool.description,
        lambda tool: None,
    ]
    matches: dict[Tool, Tool] = {}
    for clue in clues:
        taken = set(matches.values())
        waiting: dict[Hashable, deque[Tool]] = defaultdict(deque)
        for tool in new:
            if tool not in taken:
                waiting[tool.name, clue(tool)].append(tool)
        for tool in old:
            if tool not in matches and (queue := waiting.get((tool.name, clue(tool)))):
                if _may_be_one_server(tool, queue[0]):
                    matches[tool] = queue.popleft()
                else:
                    queue.rotate(-1)
    return matches


def what_changed(old: Tool, new: Tool) -> tuple[str, ...]:
    """In a few words each, such as "parameter `owner` added". Empty if only the order of keys differs."""
    before, after = _fields(old), _fields(new)
    if _canonical(before) == _canonical(after):
        return ()
    changes = _differences(before, after, "{}", only=("description",))
    changes += _differences(old.parameters, new.parameters, "parameter `{}`")
    was, now = set(required_names(old.input_schema)), set(required_names(new.input_schema))
    kept = old.parameters.keys() & new.parameters.keys()
    changes += [f"parameter `{name}` now required" for name in sorted(now - was)]
    changes += [f"parameter `{name}` now optional" for name in sorted(was - now) if name in kept]
    keywords = sorted((old.input_schema.keys() | new.input_schema.keys()) - {"properties", "required"})
    changes += _differences(old.input_schema, new.input_schema, "schema `{}`", only=keywords)
    others = sorted((before.keys() | after.keys()) - {"description", "inputSchema"})
    changes += _differences(before, after, "`{}`", only=others)
    return tuple(changes or ["schema changed"])


def _may_be_one_server(old: Tool, new: Tool) -> bool:
    return old.server.name == new.server.name or not (old.server.declared and new.server.declared)


def _fields(tool: Tool) -> dict[str, Json]:
    """All that the author said of a tool, but for which server it is on."""
    fields = dict(tool.definition)
    if isinstance(meta := fields.pop("_meta", None), dict):
        meta = {key: value for key, value in meta.items() if key != "server"}
    beside = {"summary": tool.stated_summary, "tags": sorted(tool.tags), "deprecated": tool.deprecated}
    return fields | {key: value for key, value in (beside | {"route": tool.route, "_meta": meta}).items() if value}


def _differences(
    old: Mapping[str, Json], new: Mapping[str, Json], label: str, only: Sequence[str] | None = None
) -> list[str]:
    changes = []
    for key in sorted(old.keys() | new.keys()) if only is None else only:
        if (key in old) != (key in new):
            changes.append(f"{label.format(key)} {'added' if key in new else 'removed'}")
        elif key in old and _canonical(old[key]) != _canonical(new[key]):
            changes.append(f"{label.format(key)} changed")
    return changes


def _canonical(value: Json) -> str:
    return json.dumps(_without_order(value), sort_keys=True)


def _without_order(value: Json, key: str = "") -> Json:
    if isinstance(value, dict):
        return {name: _without_order(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return sorted(value, key=repr) if key in ("required", "enum", "type") else [*map(_without_order, value)]
    return int(value) if isinstance(value, float) and value.is_integer() else value
