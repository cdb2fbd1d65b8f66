"""Everything that an audit measures about a catalog."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from toolcat.audit.strategies import Assumptions, Estimate, Measured, Recommendation, estimate_strategies, recommend
from toolcat.groups.saved import Arrangement
from toolcat.index.building import build_index
from toolcat.index.markdown import render_markdown
from toolcat.index.model import Index
from toolcat.index.settings import IndexSettings
from toolcat.linting.running import lint
from toolcat.linting.settings import LintSettings
from toolcat.model import Catalog, Finding, Tool, compact_json
from toolcat.runtime.conversation import SEARCH_DEFINITION
from toolcat.tokens.counting import TokenCounts, counts_of
from toolcat.tokens.tokenizer import Tokenizer
from toolcat.usage.tiers import Usage


class MissRates(NamedTuple):
    """The shares of the owner's queries for which a search's five results lack the tool."""

    lexical: float | None = None
    semantic: float | None = None


@dataclass(frozen=True)
class Audit:
    catalog: Catalog
    counts: TokenCounts
    findings: list[Finding]
    index: Index
    index_text: str
    index_tokens: int
    measured: Measured
    assumptions: Assumptions
    estimates: list[Estimate]
    recommendation: Recommendation
    usage: Usage | None = None
    targets: tuple[str, ...] = ()


def audit_catalog(
    catalog: Catalog,
    arrangement: Arrangement,
    settings: LintSettings,
    index_settings: IndexSettings,
    assumptions: Assumptions,
    tokenizer: Tokenizer,
    usage: Usage | None = None,
    misses: MissRates | None = None,
) -> Audit:
    """Count, lint and index a catalog, and estimate each way to load it."""
    counts = counts_of(catalog, tokenizer)
    misses = misses or MissRates()
    hot = arrangement.pinned.union(usage.always if usage else ())
    arrangement = replace(arrangement, pinned=hot)
    # The index that `toolcat index` would write, so that the saving promised is the saving got.
    index = build_index(
        catalog, arrangement, detail=index_settings.detail, budget=index_settings.budget, tokenizer=tokenizer
    )
    groups_only = build_index(catalog, replace(arrangement, pinned=frozenset()), detail="groups")
    index_text = render_markdown(index)
    index_tokens, groups_tokens, search_tool_tokens = tokenizer.count_each(
        [index_text, render_markdown(groups_only), compact_json(SEARCH_DEFINITION)]
    )
    measured = Measured(
        *counts.totals,
        search_prompt=groups_tokens + search_tool_tokens,
        hot_tools=len(hot),
        hot_full=sum(cost.full for cost in counts.costs if cost.tool in hot),
        hot_share=_share_of_calls(hot, usage),
        search_miss=misses.lexical,
        semantic_miss=misses.semantic,
    )
    return Audit(
        catalog,
        counts,
        lint(catalog, settings, tokenizer),
        index,
        index_text,
        index_tokens,
        measured,
        assumptions,
        estimate_strategies(measured, assumptions),
        recommend(measured),
        usage,
        settings.targets,
    )


def _share_of_calls(tools: Iterable[Tool], usage: Usage | None) -> float | None:
    if not usage or not usage.calls:
        return None
    return sum(usage.calls_by_tool.get(tool, 0) for tool in tools) / usage.calls
