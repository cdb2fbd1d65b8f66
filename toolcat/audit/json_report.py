"""An audit as one JSON document, from which the other formats are drawn."""

from collections import Counter
from collections.abc import Sequence

from toolcat.audit.actions import Action
from toolcat.audit.measuring import Audit
from toolcat.audit.strategies import TITLES, Estimate
from toolcat.display.wording import listing
from toolcat.english.parameter_text import parameter_spans
from toolcat.english.summary import summary_of
from toolcat.linting.reporters.findings import CheckResult, findings_json
from toolcat.model import Json, Severity, Topic
from toolcat.usage.report import usage_json


def audit_json(audit: Audit, actions: Sequence[Action]) -> Json:
    counts, totals = audit.counts, audit.counts.totals
    severities = Counter(finding.severity for finding in audit.findings)
    return {
        "format_version": 1,
        "title": listing(counts.by_server, 5),
        "encoding": counts.encoding,
        "partial": audit.catalog.partial,
        **({} if audit.counts.is_exact else {"exact": False}),
        "totals": {
            **totals._asdict(),
            "index": audit.index_tokens,
            "instructions": sum(counts.instructions.values()),
            "context_share": round(totals.full / audit.assumptions.context_window, 4),
            **{f"{severity}s": severities[severity] for severity in Severity},
        },
        "servers": [{"name": name, **each._asdict()} for name, each in counts.by_server.items()],
        "recommendation": {**audit.recommendation._asdict(), "title": TITLES[audit.recommendation.strategy]},
        "actions": [{**action._asdict(), "paste": action.paste and action.paste._asdict()} for action in actions],
        "estimates": {
            "assumptions": audit.assumptions._asdict(),
            "strategies": [_strategy(estimate, audit) for estimate in audit.estimates],
        },
        "usage": usage_json(audit.usage) if audit.usage else None,
        "index": {"detail": audit.index.detail, "text": audit.index_text},
        "groups": [
            {
                "name": each.name,
                "description": each.description,
                "parent": each.parent,
                "tools": [entry.tool.id for entry in each.entries],
            }
            for each in audit.index.sections
        ],
        "tools": _tools(audit),
        "findings": findings_json(CheckResult(totals.tools, audit.findings, audit.catalog.sources))["findings"],
    }


def _strategy(estimate: Estimate, audit: Audit) -> Json:
    return {
        "strategy": estimate.strategy,
        "title": TITLES[estimate.strategy],
        "tokens_per_turn": round(estimate.context),
        "fits": estimate.context <= audit.assumptions.context_window,
        "turns": round(estimate.turns, 1),
        "cost_per_thousand": round(estimate.cost, 2),
        "cached_cost_per_thousand": round(estimate.cached_cost, 2),
        "discovery_error": round(estimate.discovery_error, 3),
        "discovery_error_measured": estimate.is_discovery_measured,
        "choice_error": round(estimate.choice_error, 3),
    }


def _tools(audit: Audit) -> list[Json]:
    placed = {entry.tool.id: (section.name, entry) for section in audit.index.sections for entry in section.entries}
    about_parameters = [each for each in audit.findings if each.topic is Topic.PARAMETERS_IN_SUMMARY]
    flagged = {tool_id for finding in about_parameters for tool_id in finding.tools}
    rows = []
    for tool, summary, full in audit.counts.costs:
        group, entry = placed[tool.id]
        text = summary_of(tool)
        spans = parameter_spans(tool, text) if tool.id in flagged else ()
        rows.append(
            {
                "id": tool.id,
                "name": tool.name,
                "server": tool.server.name,
                "group": group,
                "summary_text": text,
                "summary": summary,
                "full": full,
                "always_loaded": entry.always_loaded,
                "parameter_text": [[span.start, span.end] for span in spans],
            }
        )
    return rows
