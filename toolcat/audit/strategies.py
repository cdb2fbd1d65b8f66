"""What each way of loading a catalog would cost. Token counts going in are measured; all that comes out is estimated.

The model is that of "Design patterns for AI agents part 2: Progressive loading" (ycmak.net), whose author calls it
rough and unvalidated. docs/audit.md has the formulas.
"""

import math
from typing import NamedTuple

_DEFER_EXPENSIVE_FROM = 15
_DIRECTORY_FROM = 30
_SEARCH_ABOVE = 200
_SPLIT_ABOVE = 500
_CLEARLY_BETTER = 0.05

TITLES = {
    "load-all": "Load all",
    "directory": "Directory",
    "search": "Search",
    "semantic-search": "Semantic search",
    "hot-and-search": "Hot tools and search",
}


class Assumptions(NamedTuple):
    price: float = 3.0
    """Dollars per million input tokens."""
    context_window: int = 200_000
    base_prompt: int = 1000
    calls: float = 5
    loaded: int = 1
    results: int = 5
    retry_turns: float = 2
    discovery_floor: float = 0.02
    discovery_slope: float = 0.05
    choice_floor: float = 0.06
    choice_slope: float = 0.02
    most_error: float = 0.9
    cache_rate: float = 0.1


class Measured(NamedTuple):
    tools: int
    summary: int
    full: int
    search_prompt: int = 0
    """The search tool, and the groups' names and descriptions."""
    hot_tools: int = 0
    hot_full: int = 0
    hot_share: float | None = None
    """Of calls, from a log."""
    search_miss: float | None = None
    semantic_miss: float | None = None


class Estimate(NamedTuple):
    strategy: str
    context: float
    """Tokens per turn, with the rest of the prompt."""
    discovery_error: float
    choice_error: float
    turns: float
    cost: float
    """Dollars per thousand requests."""
    cached_cost: float


class Recommendation(NamedTuple):
    strategy: str
    reason: str


def estimate_strategies(measured: Measured, assumed: Assumptions) -> list[Estimate]:
    """Hot tools are left out where none is known, since tiers are never guessed."""
    tools, mean_full = measured.tools, measured.full / measured.tools
    loaded, results = min(assumed.loaded, tools), min(assumed.results, tools)

    def clip(error: float) -> float:
        return min(max(error, 0), assumed.most_error)

    def discovery_error(shown: int, miss_rate: float | None = None) -> float:
        modelled = assumed.discovery_floor + assumed.discovery_slope * math.log(tools / shown)
        return clip(modelled if miss_rate is None else miss_rate)

    def estimate(strategy: str, stable: float, changing: float, miss: float, shown: int, call_turns: float) -> Estimate:
        wrong = clip(assumed.choice_floor + assumed.choice_slope * shown)
        turns = 1 + call_turns + assumed.retry_turns * assumed.calls * wrong
        stable += assumed.base_prompt
        # Only the stable prefix is cached; definitions loaded along the way are billed in full.
        cached = stable * (1 + assumed.cache_rate * (turns - 1)) + changing * turns
        dollars = assumed.price / 1000
        return Estimate(
            strategy, stable + changing, miss, wrong, turns, (stable + changing) * turns * dollars, cached * dollars
        )

    def searching(
        strategy: str, miss_rate: float | None, hot: int = 0, hot_full: int = 0, share: float = 0
    ) -> Estimate:
        miss = discovery_error(results, miss_rate)
        call_turns = assumed.calls * (share + 2 * (1 - share) / (1 - miss))
        return estimate(
            strategy, measured.search_prompt + hot_full, mean_full * results, miss, results + hot, call_turns
        )

    miss, summaries = discovery_error(loaded), measured.summary / tools * (tools - loaded)
    estimates = [
        estimate("load-all", measured.full, 0, 0, tools, assumed.calls),
        estimate("directory", summaries, mean_full * loaded, miss, loaded, assumed.calls / (1 - miss)),
        searching("search", measured.search_miss),
        searching("semantic-search", measured.semantic_miss),
    ]
    if measured.hot_tools:
        # Pins without a log: calls are taken to be spread evenly.
        share = measured.hot_tools / tools if measured.hot_share is None else measured.hot_share
        estimates.append(
            searching("hot-and-search", measured.search_miss, measured.hot_tools, measured.hot_full, share)
        )
    return estimates


def recommend(measured: Measured) -> Recommendation:
    """By size and use. The estimates charge nothing for complexity, so they favour a directory even at 10 tools."""
    tools = measured.tools
    if tools < _DEFER_EXPENSIVE_FROM:
        return Recommendation(
            "load-all", f"Under {_DEFER_EXPENSIVE_FROM} tools, loading on demand is not worth its turns."
        )
    if measured.hot_tools and measured.hot_share is not None:
        reason = (
            f"The log shows that {measured.hot_share:.0%} of calls go to {measured.hot_tools:,} of {tools:,} tools."
        )
        return Recommendation("hot-and-search", f"{reason} Keep those loaded, and search for the rest.")
    if tools < _DIRECTORY_FROM:
        return Recommendation(
            "load-all", f"Under {_DIRECTORY_FROM} tools a model chooses well, so defer only the costliest."
        )
    if tools <= _SEARCH_ABOVE:
        reason = (
            f"From {_DIRECTORY_FROM} to {_SEARCH_ABOVE} tools, keep a line for each and load definitions on demand."
        )
        return Recommendation("directory", reason)
    reason = f"Over {_SEARCH_ABOVE} tools even a directory is costly, so name the groups and let the model search."
    if tools > _SPLIT_ABOVE:
        reason += f" Past {_SPLIT_ABOVE}, consider an agent for each top-level group."
    lexical, semantic = measured.search_miss, measured.semantic_miss
    if lexical is not None and semantic is not None and lexical - semantic >= _CLEARLY_BETTER:
        return Recommendation(
            "semantic-search", f"{reason} Embeddings miss {semantic:.0%} of your queries, not {lexical:.0%}."
        )
    return Recommendation("hot-and-search" if measured.hot_tools else "search", reason)


def defers_costliest(tools: int) -> bool:
    return _DEFER_EXPENSIVE_FROM <= tools < _DIRECTORY_FROM
