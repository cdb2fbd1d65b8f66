"""What each tool costs, as a summary and in full."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from toolcat.english.summary import summary_line
from toolcat.lazy import once_per_catalog
from toolcat.model import Catalog, Tool, compact_json
from toolcat.tokens.tokenizer import Tokenizer


class ToolCost(NamedTuple):
    tool: Tool
    summary: int
    full: int


class Totals(NamedTuple):
    tools: int
    summary: int
    full: int


@dataclass(frozen=True)
class TokenCounts:
    encoding: str
    costs: list[ToolCost]
    """Costliest first."""
    instructions: dict[str, int] = field(default_factory=dict)
    """By server, for those that have any. They are no part of the tools' totals."""

    @property
    def totals(self) -> Totals:
        return _total(self.costs)

    @property
    def is_exact(self) -> bool:
        """Whether every definition is just what a client gets, which one that was read from source may not be."""
        return all(cost.tool.is_exact for cost in self.costs)

    @property
    def by_server(self) -> dict[str, Totals]:
        """The totals of each server, costliest first."""
        costs = defaultdict(list)
        for cost in self.costs:
            costs[cost.tool.server.name].append(cost)
        return dict(sorted(((name, _total(each)) for name, each in costs.items()), key=lambda item: -item[1].full))


def full_text(tool: Tool) -> str:
    """Return the text whose tokens are a tool's full cost: a skill's document, or the definition as compact JSON."""
    return tool.document or compact_json(tool.visible)


def full_tokens(tools: Iterable[Tool], tokenizer: Tokenizer) -> list[int]:
    return tokenizer.count_each(map(full_text, tools))


@once_per_catalog
def full_texts_of(catalog: Catalog) -> Mapping[Tool, str]:
    return {tool: full_text(tool) for tool in catalog.tools}


@once_per_catalog
def counts_of(catalog: Catalog, tokenizer: Tokenizer) -> TokenCounts:
    """Return the counts of a catalog's tools."""
    return _count(catalog.tools, full_texts_of(catalog).values(), tokenizer)


def count_tokens(tools: Sequence[Tool], tokenizer: Tokenizer) -> TokenCounts:
    """Return the counts of any tools, such as those of two versions of a catalog."""
    return _count(tools, map(full_text, tools), tokenizer)


def _count(tools: Sequence[Tool], full_texts: Iterable[str], tokenizer: Tokenizer) -> TokenCounts:
    instructions = {tool.server.name: tool.server.instructions for tool in tools if tool.server.instructions}
    counts = tokenizer.count_each([*map(summary_line, tools), *full_texts, *instructions.values()])
    summaries_end, definitions_end = len(tools), 2 * len(tools)
    costs = map(ToolCost, tools, counts[:summaries_end], counts[summaries_end:definitions_end])
    return TokenCounts(
        tokenizer.encoding,
        sorted(costs, key=lambda cost: (-cost.full, cost.tool.id)),
        dict(sorted(zip(instructions, counts[definitions_end:], strict=True))),
    )


def _total(costs: Sequence[ToolCost]) -> Totals:
    return Totals(len(costs), sum(cost.summary for cost in costs), sum(cost.full for cost in costs))
