"""How well a search finds the tools that its queries expect."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from toolcat.model import Tool
from toolcat.search.queries import Query
from toolcat.search.ranking import Searcher

DEPTH = 5
_GAINS = [1 / math.log2(rank + 1) for rank in range(1, DEPTH + 1)]


class Outcome(NamedTuple):
    query: Query
    found: list[Tool]
    ranks: list[int]
    """The places, from 1, at which the expected tools were found."""

    @property
    def rank(self) -> int | None:
        return self.ranks[0] if self.ranks else None

    @property
    def missed(self) -> bool:
        """Whether a tool was expected and none of the expected ones came first."""
        return bool(self.query.expected) and self.rank != 1

    @property
    def ndcg(self) -> float:
        return sum(_GAINS[rank - 1] for rank in self.ranks) / sum(_GAINS[: len(self.query.expected)])


class Metrics(NamedTuple):
    queries: int
    hit_at_1: float
    hit_at_5: float
    ndcg_at_5: float


def run_queries(searcher: Searcher, queries: Iterable[Query]) -> list[Outcome]:
    outcomes = []
    for query in queries:
        found = searcher.search(query.text, DEPTH)
        outcomes.append(Outcome(query, found, _ranks(found, query.expected)))
    return outcomes


def measure(outcomes: Iterable[Outcome]) -> Metrics | None:
    """Return the metrics of the queries that expect a tool, or None if there are none."""
    judged = [outcome for outcome in outcomes if outcome.query.expected]
    if not judged:
        return None
    return Metrics(
        queries=len(judged),
        hit_at_1=round(fmean(outcome.rank == 1 for outcome in judged), 4),
        hit_at_5=round(fmean(outcome.rank is not None for outcome in judged), 4),
        ndcg_at_5=round(fmean(outcome.ndcg for outcome in judged), 4),
    )


def lost_answers(outcomes: Sequence[Outcome], before: Sequence[Outcome]) -> list[Outcome]:
    """The misses whose query had an expected tool first before."""
    return [now for now, then in zip(outcomes, before, strict=True) if now.missed and not then.missed]


def unknown_tools(tools: Iterable[Tool], queries: Iterable[Query]) -> dict[str, list[Query]]:
    """Each expected name that no tool has, and the queries that expect it."""
    known = {name for tool in tools for name in tool.known_names}
    unknown = defaultdict(list)
    for query in queries:
        for name in query.expected:
            if name not in known:
                unknown[name].append(query)
    return dict(unknown)


def _ranks(found: Sequence[Tool], expected: Sequence[str]) -> list[int]:
    """Return the ranks, from 1, at which the expected tools were found."""
    # A bare name may fit the tools of several servers, and is found only once.
    waiting, ranks = set(expected), []
    for rank, tool in enumerate(found, 1):
        if name := next((name for name in tool.known_names if name in waiting), None):
            waiting.remove(name)
            ranks.append(rank)
    return ranks
