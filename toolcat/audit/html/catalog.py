"""Prepares the page's list of groups and its table of tools."""

from collections import defaultdict
from typing import NamedTuple

from toolcat.model import Json, Severity


class GroupCost(NamedTuple):
    group: Json
    tokens: int


class ToolRow(NamedTuple):
    tool: Json
    rules: dict[str, str]
    """The severity of each rule that gives the tool an error or a warning."""


def group_costs(audit: Json) -> list[GroupCost]:
    """Return the groups that have tools, costliest first."""
    full = {tool["id"]: tool["full"] for tool in audit["tools"]}
    groups = [group for group in audit["groups"] if group["tools"]]
    costs = [GroupCost(group, sum(full.get(tool_id, 0) for tool_id in group["tools"])) for group in groups]
    return sorted(costs, key=lambda cost: -cost.tokens)


def tool_rows(audit: Json) -> list[ToolRow]:
    """Return a row for each tool, costliest first."""
    rules: dict[str, dict[str, str]] = defaultdict(dict)
    for finding in audit["findings"]:
        if finding["severity"] != Severity.NOTE:
            for tool_id in finding["tools"]:
                rules[tool_id][finding["rule"]] = finding["severity"]
    return [ToolRow(tool, rules[tool["id"]]) for tool in sorted(audit["tools"], key=lambda tool: -tool["full"])]
