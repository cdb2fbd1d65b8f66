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
    """The share of a log's calls that go to the hot tools."""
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
    is_discovery_measured: bool = False
    """Whether `discovery_error` comes from the owner's queries, and not from the model."""


class Recommendation(NamedTuple):
    strategy: str
    reason: str


def estimate_strategies(measured: Measured, assumed: Assumptions) -> list[Estimate]:
    """Return an estimate for each strategy. Hot tools are left out where none is known: tiers are never guessed."""
    model = _CostModel(measured, assumed)
    estimates = [
        model.load_all(),
        model.directory(),
        model.search("search", measured.search_miss),
        model.search("semantic-search", measured.semantic_miss),
    ]
    if measured.hot_tools:
        # Pins without a log: calls are taken to be spread evenly.
        share = measured.hot_tools / measured.tools if measured.hot_share is None else measured.hot_share
        hot = _HotTools(measured.hot_tools, measured.hot_full, share)
        estimates.append(model.search("hot-and-search", measured.search_miss, hot))
    return estimates


class _HotTools(NamedTuple):
    """The tools that stay loaded beside a search."""

    tools: int = 0
    tokens: int = 0
    share_of_calls: float = 0


_NO_HOT_TOOLS = _HotTools()


class _CostModel:
    def __init__(self, measured: Measured, assumed: Assumptions) -> None:
        self._measured, self._assumed = measured, assumed
        self._mean_full = measured.full / measured.tools

    def load_all(self) -> Estimate:
        return self._estimate(
            "load-all",
            stable_tokens=self._measured.full,
            changing_tokens=0,
            discovery_error=0,
            choices=self._measured.tools,
            call_turns=self._assumed.calls,
        )

    def directory(self) -> Estimate:
        tools = self._measured.tools
        loaded = min(self._assumed.loaded, tools)
        miss = self._clipped(self._modelled_miss(loaded))
        return self._estimate(
            "directory",
            stable_tokens=self._measured.summary / tools * (tools - loaded),
            changing_tokens=self._mean_full * loaded,
            discovery_error=miss,
            choices=loaded,
            call_turns=self._assumed.calls / (1 - miss),
        )

    def search(self, strategy: str, measured_miss: float | None, hot: _HotTools = _NO_HOT_TOOLS) -> Estimate:
        results = min(self._assumed.results, self._measured.tools)
        miss = self._clipped(self._modelled_miss(results) if measured_miss is None else measured_miss)
        # A hot tool takes one turn. Any other takes a search and a call, again after each miss.
        turns_per_call = hot.share_of_calls + 2 * (1 - hot.share_of_calls) / (1 - miss)
        estimate = self._estimate(
            strategy,
            stable_tokens=self._measured.search_prompt + hot.tokens,
            changing_tokens=self._mean_full * results,
            discovery_error=miss,
            choices=results + hot.tools,
            call_turns=self._assumed.calls * turns_per_call,
        )
        return estimate._replace(is_discovery_measured=measured_miss is not None)

    def _modelled_miss(self, shown: int) -> float:
        """Return the chance that the right tool is not among those shown."""
        return self._assumed.discovery_floor + self._assumed.discovery_slope * math.log(self._measured.tools / shown)

    def _clipped(self, error: float) -> float:
        return min(max(error, 0), self._assumed.most_error)

    def _estimate(
        self,
        strategy: str,
        *,
        stable_tokens: float,
        changing_tokens: float,
        discovery_error: float,
        choices: int,
        call_turns: float,
    ) -> Estimate:
        assumed = self._assumed
        choice_error = self._clipped(assumed.choice_floor + assumed.choice_slope * choices)
        turns = 1 + call_turns + assumed.retry_turns * assumed.calls * choice_error
        prefix = stable_tokens + assumed.base_prompt
        context = prefix + changing_tokens
        # Only the stable prefix is cached; definitions loaded along the way are billed in full.
        billed_with_caching = prefix * (1 + assumed.cache_rate * (turns - 1)) + changing_tokens * turns
        price_of_thousand = assumed.price / 1000
        cost, cached_cost = context * turns * price_of_thousand, billed_with_caching * price_of_thousand
        return Estimate(strategy, context, discovery_error, choice_error, turns, cost, cached_cost)


def recommend(measured: Measured) -> Recommendation:
    """Choose a strategy by the catalog's size and use.

    The estimates do not decide: they charge nothing for complexity, so they favour a directory even at 10 tools.
    """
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
