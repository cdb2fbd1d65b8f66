"""Joins a review's saved verdicts with what the static checks say of confusable pairs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from toolcat.display.wording import quoted
from toolcat.linting.checks.base import Hit, at_name
from toolcat.model import Tool

ToolPair = frozenset[Tool]


class Verdict(NamedTuple):
    """What a model, or the owner, said of two tools."""

    is_sure: bool = False
    request: str = ""
    """A request that could go to either. It is empty for a pair that the owner listed only to dismiss it."""
    separation: str = ""
    """A sentence that would tell the two apart."""
    dismissed: bool | str = False
    """True, or the owner's reason."""


class Verdicts(NamedTuple):
    """What a review holds about a catalog's tools as they are now."""

    pairs: Mapping[ToolPair, Verdict]
    were_compared: Callable[[Tool, Tool], bool]
    """Whether a model was asked about two tools together."""


def without_overruled(hit: Hit, verdicts: Verdicts, *, is_note: bool) -> Iterator[Hit]:
    """Yield what is left of a static hit. A dismissal overrules any pair, and a model's reading only a note."""

    def stands(first: Tool, second: Tool) -> bool:
        verdict = verdicts.pairs.get(frozenset((first, second)))
        if verdict and verdict.dismissed:
            return False
        return not (is_note and (verdict or verdicts.were_compared(first, second)))

    standing = [pair for pair in hit.pairs if stands(*pair)]
    if len(standing) == len(hit.pairs):
        yield hit
    elif standing:
        assert hit.among, "a hit with several pairs needs `among`"
        tools: set[Tool | None] = {tool for pair in standing for tool in pair}
        if sum(tools.issuperset(pair) for pair in hit.pairs) == len(standing):
            yield from hit.among(tools)
        else:
            # An overruled pair lies between tools that both remain, so the cluster falls into its pairs.
            for pair in standing:
                yield from hit.among(set(pair))


def reviewed_hits(verdicts: Verdicts, static_warnings: Iterable[Hit]) -> Iterator[Hit]:
    """Yield a hit for each pair that the model found, unless it is dismissed or already has a warning."""
    warned = {frozenset(pair) for hit in static_warnings for pair in hit.pairs}
    for pair, verdict in verdicts.pairs.items():
        if verdict.dismissed or pair in warned:
            continue
        first, second = sorted(pair, key=lambda tool: tool.id)
        values = {"names": quoted([first.id, second.id]), "request": verdict.request, "separation": verdict.separation}
        kind = "reviewed" if verdict.is_sure else "reviewed-doubtful"
        yield Hit([at_name(first), at_name(second)], kind, values, pairs=((first, second),))
