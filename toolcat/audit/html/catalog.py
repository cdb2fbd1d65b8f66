"""Prepares the page's list of groups and its table of tools."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from toolcat.audit.html.explaining import Explanation
from toolcat.model import Json, Severity


class GroupCost(NamedTuple):
    group: Json
    tokens: int


class ToolRow(NamedTuple):
    number: int
    """Its place among the audit's tools. Unlike an id, that is never repeated."""
    tool: Json
    tile: str
    """The anchor of the smallest tile that counts it."""
    rules: dict[str, str]
    """The gravest severity that each rule gives the tool, gravest first."""
    explanation: Explanation | None

    @property
    def badges(self) -> dict[str, str]:
        return {rule: severity for rule, severity in self.rules.items() if severity != Severity.NOTE}


class ToolTable(NamedTuple):
    rows: list[ToolRow]
    tools_by_rule: dict[str, int]


def group_costs(audit: Json) -> list[GroupCost]:
    """Return the groups that have tools, costliest first."""
    full = {tool["id"]: tool["full"] for tool in audit["tools"]}
    groups = [group for group in audit["groups"] if group["tools"]]
    costs = [GroupCost(group, sum(full.get(tool_id, 0) for tool_id in group["tools"])) for group in groups]
    return sorted(costs, key=lambda cost: -cost.tokens)


def tool_table(audit: Json, tiles: Mapping[int, str], explanations: Sequence[Explanation]) -> ToolTable:
    """Return a row for each tool, costliest first. `tiles` has the anchor of each tool's tile, by its number."""
    rules: dict[str, dict[str, str]] = defaultdict(dict)
    for finding in sorted(audit["findings"], key=lambda each: -Severity(each["severity"]).rank):
        for tool_id in finding["tools"]:
            rules[tool_id].setdefault(finding["rule"], finding["severity"])
    rows = [
        ToolRow(number, tool, tiles[number], rules[tool["id"]], explanation)
        for number, (tool, explanation) in enumerate(zip_longest(audit["tools"], explanations))
    ]
    counts = Counter(rule for row in rows for rule in row.rules)
    return ToolTable(sorted(rows, key=lambda row: -row.tool["full"]), dict(sorted(counts.items())))
