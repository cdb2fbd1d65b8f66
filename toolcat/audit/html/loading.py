"""Prepares the page's strategies, and the tiers that a log of calls shows."""

import re
from typing import NamedTuple

from toolcat.audit.wording import shown_strategies, strategy_note
from toolcat.model import Json


class StrategiesView(NamedTuple):
    """The rows to show, their largest figures, which fill a bar, and the strategies that they lack."""

    rows: list[Json]
    most_tokens: int
    most_turns: float
    most_cost: float
    lacking: str


class Tier(NamedTuple):
    title: str
    tool_ids: list[str]
    tokens: int


def strategies_view(audit: Json) -> StrategiesView:
    strategies = shown_strategies(audit)
    return StrategiesView(
        rows=strategies,
        most_tokens=max(each["measured"]["tokens"] for each in strategies),
        most_turns=max(each["turns"] for each in strategies),
        most_cost=max(each["cost_per_thousand"] for each in strategies),
        lacking=_with_flags_as_code(strategy_note(audit)),
    )


def _with_flags_as_code(sentence: str) -> str:
    return re.sub(r"(?<!`)--[a-z-]+", r"`\g<0>`", sentence)


def usage_tiers(audit: Json) -> list[Tier]:
    """Return the tiers, most used first; none without a log."""
    usage = audit["usage"]
    if not usage:
        return []
    full = {tool["id"]: tool["full"] for tool in audit["tools"]}
    members = {
        "Keep loaded": usage["tiers"]["always"],
        "Load on demand": usage["tiers"]["on_demand"],
        "Rare": usage["tiers"]["rare"],
        "Never used": usage["never_used"],
    }
    return [Tier(title, ids, sum(full.get(tool_id, 0) for tool_id in ids)) for title, ids in members.items()]
