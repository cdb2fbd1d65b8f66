"""Sorts findings into the page's three sections: confusable tools, clauses in summaries, and the rest by rule."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from toolcat.audit.html.differences import name_differences, summary_differences
from toolcat.display.wording import shorten
from toolcat.lazy import lazy
from toolcat.model import Json, Severity, Topic

_MOST_COMPARED = 6
_LONGEST_SUMMARY = 600


class Side(NamedTuple):
    """One of several confusable tools, with the spans of the words that tell it from its nearest neighbour."""

    name: str
    name_differences: list[tuple[int, int]]
    summary: str
    summary_differences: list[tuple[int, int]]


@dataclass
class ConfusableSet:
    finding: Json
    tools_by_id: Mapping[str, Json]

    @lazy
    def _partners(self) -> dict[str, list[str]]:
        partners = defaultdict(list)
        for first, second in self.finding["pairs"]:
            partners[first].append(second)
            partners[second].append(first)
        return partners

    def side(self, tool_id: str) -> Side:
        """Compare one tool with those that it is paired with. The page asks only for the tools that it lists."""
        tools = self.tools_by_id
        others = [other for other in self._partners[tool_id][:_MOST_COMPARED] if other in tools]
        summary = shorten(tools[tool_id]["summary_text"], _LONGEST_SUMMARY)
        other_summaries = [tools[other]["summary_text"] for other in others]
        return Side(tool_id, name_differences(tool_id, others), summary, summary_differences(summary, other_summaries))


class RuleFindings(NamedTuple):
    severity: str
    rule: str
    findings: list[Json]

    @property
    def tools_affected(self) -> int:
        return len({tool_id for finding in self.findings for tool_id in finding["tools"]})


class FindingsViews(NamedTuple):
    """Each has the gravest first."""

    confusable: dict[str, list[ConfusableSet]]
    """By severity, since "Do first" counts only the warnings. The likeliest come first."""
    clauses: list[Json]
    by_rule: list[RuleFindings]


def findings_views(audit: Json) -> FindingsViews:
    tools = {tool["id"]: tool for tool in audit["tools"]}
    confusable: dict[str, list[ConfusableSet]] = {}
    clauses = []
    others = defaultdict(list)
    for finding in sorted(
        audit["findings"], key=lambda each: (-Severity(each["severity"]).rank, -each.get("score", 0))
    ):
        has_all_tools = all(tool_id in tools for tool_id in finding["tools"])
        if has_all_tools and finding.get("pairs"):
            confusable.setdefault(finding["severity"], []).append(ConfusableSet(finding, tools))
        elif has_all_tools and _has_clauses_to_mark(finding, tools):
            clauses.append(finding)
        else:
            others[finding["severity"], finding["rule"]].append(finding)
    by_rule = [RuleFindings(severity, rule, findings) for (severity, rule), findings in others.items()]
    return FindingsViews(confusable, clauses, by_rule)


def _has_clauses_to_mark(finding: Json, tools: Mapping[str, Json]) -> bool:
    if finding["topic"] != Topic.PARAMETERS_IN_SUMMARY:
        return False
    return all(tools[tool_id]["parameter_text"] for tool_id in finding["tools"])
