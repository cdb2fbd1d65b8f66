"""The audit's table: each strategy with its setup, its replay and its estimate."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from toolcat.audit.conversations import Sample
from toolcat.audit.replaying import replay
from toolcat.audit.setups import LibraryRoute, Route, Setup
from toolcat.audit.strategies import Assumptions, CostModel, Estimate, Hot, Replay
from toolcat.model import Tool
from toolcat.targets.limits import Limit, limits_for
from toolcat.tokens.counting import TokenCounts
from toolcat.usage.tiers import Usage


class MissRates(NamedTuple):
    """The shares of the owner's queries for which a search's five results lack the tool."""

    lexical: float | None = None
    semantic: float | None = None


@dataclass(frozen=True, eq=False)
class Row:
    strategy: str
    title: str
    replay: Replay
    estimate: Estimate
    setup: Setup | None
    """None where everything is loaded."""
    fits: bool
    """Whether its largest turn fits the context window."""
    broken_limit: Limit | None
    """The tightest limit of a chosen target on the number of tools, if a turn goes over it."""
    is_shown: bool = True
    """False for a row that was not measured, cannot be shipped, or repeats another. Only JSON has those."""


@dataclass(frozen=True)
class Pricer:
    """Prices strategies along `route`, which is `library` unless the advice is to serve."""

    library: LibraryRoute
    route: Route
    sample: Sample
    counts: TokenCounts
    assumed: Assumptions
    targets: tuple[str, ...]
    usage: Usage | None

    def rows(self, misses: MissRates) -> list[Row]:
        """Return a row for each strategy. Hot tools are left out where none is known: tiers are never guessed."""
        most_used = self.usage.always if self.usage else []
        plain = self.route.search([])
        search = self._search("search", "Search", plain, misses.lexical)
        hot_rows = []
        if most_used:
            setup = self.route.search(most_used)
            setup.directory.share_searches(plain.directory)
            hot_rows = [self._search("hot-and-search", "Hot tools and search", setup, misses.lexical)]
        elif plain.hot:
            hot_rows = [replace(search, strategy="hot-and-search", title="Hot tools and search")]
            search = replace(search, is_shown=False)
        semantic = self._semantic(hot_rows[0] if hot_rows else search, misses.semantic)
        return [self._load_all(), self.directory(most_used), search, semantic, *hot_rows]

    def directory(self, hot: Collection[Tool]) -> Row:
        shippable = self.route.directory(hot)
        setup = shippable or self.library.unbudgeted_directory(hot)
        measured = self._replay(setup)
        title = "Hot tools and directory" if setup.hot else "Directory"
        row = self._row("directory", title, measured, self._model.directory(measured, self._hot(setup)), setup)
        return replace(row, is_shown=shippable is not None)

    def _load_all(self) -> Row:
        tools, _, full = self.counts.totals
        measured = Replay(full, largest_turn=full, most_tools=tools)
        return self._row("load-all", "Load all", measured, self._model.load_all(measured), None)

    def _search(self, strategy: str, title: str, setup: Setup, miss: float | None) -> Row:
        measured = self._replay(setup)
        return self._row(strategy, title, measured, self._model.search(measured, self._hot(setup), miss), setup)

    def _semantic(self, lexical: Row, miss: float | None) -> Row:
        """Return a search's row with another miss rate. Unmeasured, it claims to be no better than that search."""
        row = replace(lexical, strategy="semantic-search", title="Semantic search")
        if miss is None or row.setup is None:
            return replace(row, estimate=row.estimate._replace(is_discovery_measured=False), is_shown=False)
        return replace(row, estimate=self._model.search(row.replay, self._hot(row.setup), miss))

    @property
    def _model(self) -> CostModel:
        return CostModel(len(self.counts.costs), self.assumed)

    def _replay(self, setup: Setup) -> Replay:
        return replay(setup, self.sample, self.library.catalog, self.library.tokenizer)

    def _hot(self, setup: Setup) -> Hot:
        if not self.usage:
            # Pins without a log: calls are taken to be spread evenly.
            return Hot(len(setup.hot), len(setup.hot) / len(self.counts.costs))
        calls = sum(self.usage.calls_by_tool.get(tool, 0) for tool in setup.hot)
        return Hot(len(setup.hot), calls / self.usage.calls)

    def _row(self, strategy: str, title: str, measured: Replay, estimate: Estimate, setup: Setup | None) -> Row:
        fits = self.assumed.base_prompt + measured.largest_turn <= self.assumed.context_window
        exceeded = limits_for(self.targets).exceeded("tool-count", measured.most_tools)
        binding = [limit for limit in exceeded if limit.chosen and not limit.superseded]
        tightest = min(binding, key=lambda limit: limit.value, default=None)
        return Row(strategy, title, measured, estimate, setup, fits, tightest)
