"""Tiers, unused tools and loops, from a log of calls."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Final, NamedTuple

from toolcat.display.wording import quoted, shorten
from toolcat.documents.decoding import STDIN
from toolcat.errors import InputError
from toolcat.model import Catalog, Tool
from toolcat.usage.log_times import Period
from toolcat.usage.logged_names import LoggedNames
from toolcat.usage.logs import read_calls

ALWAYS_ABOVE: Final = 0.5
RARE_BELOW: Final = 0.05
LOOP_ABOVE: Final = 5
ENOUGH_DAYS: Final = 14
ENOUGH_CONVERSATIONS: Final = round(1 / RARE_BELOW)
MOST_UNKNOWN_NAMES: Final = 1000
_BITS: Final = 30
_MASK: Final = (1 << _BITS) - 1


class Loop(NamedTuple):
    tool: Tool
    runs: int
    longest: int


class UnknownName(NamedTuple):
    name: str
    calls: int


@dataclass(frozen=True)
class Usage:
    conversations: int
    """Zero where the log names none. There are then no tiers and no loops."""
    days: int | None
    calls_by_tool: Mapping[Tool, int]
    shares: Mapping[Tool, float]
    """The share of conversations that call each tool, greatest first."""
    never: list[Tool]
    no_discovery_share: float
    loops: list[Loop]
    unknown: list[UnknownName]
    unknown_calls: int
    """Includes the names that `unknown` has no room for."""
    calls_without_conversation: int
    assumed_prefixes: list[str]

    @property
    def calls(self) -> int:
        return sum(self.calls_by_tool.values())

    @property
    def always(self) -> list[Tool]:
        return [tool for tool, share in self.shares.items() if share > ALWAYS_ABOVE]

    @property
    def on_demand(self) -> list[Tool]:
        return [tool for tool, share in self.shares.items() if RARE_BELOW <= share <= ALWAYS_ABOVE]

    @property
    def rare(self) -> list[Tool]:
        return [tool for tool, share in self.shares.items() if share < RARE_BELOW]

    @property
    def thin(self) -> bool:
        return self.conversations < ENOUGH_CONVERSATIONS or (self.days is not None and self.days < ENOUGH_DAYS)


class _Conversations:
    """Keeps one integer for each conversation: a bit for every tool used, the last tool, and the length of its run."""

    def __init__(self) -> None:
        self.states: dict[bytes, int] = {}
        self.callers: Counter[Tool] = Counter()
        self.loops: dict[Tool, Loop] = {}
        # Numbered from 1 by first use, which keeps the integers short in a large catalog.
        self._numbers: dict[Tool, int] = {}

    def add(self, conversation: str, tool: Tool | None) -> None:
        key = blake2b(conversation.encode(errors="surrogatepass"), digest_size=12).digest()
        state = self.states.get(key, 0)
        used, number, run = state >> 2 * _BITS, 0, 0
        if tool:
            number = self._numbers.setdefault(tool, len(self._numbers) + 1)
            run = (state & _MASK) + 1 if state >> _BITS & _MASK == number else 1
            if not used >> number & 1:
                used |= 1 << number
                self.callers[tool] += 1
            if run > LOOP_ABOVE:
                _, runs, longest = self.loops.get(tool, (tool, 0, 0))
                self.loops[tool] = Loop(tool, runs + (run == LOOP_ABOVE + 1), max(longest, run))
        self.states[key] = (used << _BITS | number) << _BITS | run

    def share_within(self, tools: Iterable[Tool]) -> float:
        """The share of conversations that call no other tool of the catalog."""
        others = ~sum(1 << self._numbers[tool] for tool in tools)
        return sum(not state >> 2 * _BITS & others for state in self.states.values()) / (len(self.states) or 1)


def read_usage(path: str, catalog: Catalog) -> Usage:
    path = STDIN if path == "-" else path
    names, period, conversations = LoggedNames(catalog), Period(path), _Conversations()
    find = lru_cache(maxsize=8192)(names.find)
    calls, unknown = Counter[Tool](), Counter[str]()
    unknown_calls = without_conversation = 0
    for call in read_calls(path):
        if tool := find(call.tool, call.server):
            calls[tool] += 1
            without_conversation += not call.conversation
        else:
            unknown_calls += 1
            if (name := shorten(call.tool, 200)) in unknown or len(unknown) < MOST_UNKNOWN_NAMES:
                unknown[name] += 1
        if call.conversation:
            conversations.add(call.conversation, tool)
        if call.time is not None:
            period.add(call.time, call.line)
    strangers = sorted((UnknownName(*item) for item in unknown.items()), key=lambda each: (-each.calls, each.name))
    if not calls:
        found = f"it calls {quoted(each.name for each in strangers)}" if strangers else "it holds no tool call"
        raise InputError(path, f"no call to a tool of this catalog; {found}")
    total = len(conversations.states)
    callers = sorted(conversations.callers.items(), key=lambda item: (-item[1], item[0].id))
    shares = {tool: count / total for tool, count in callers}
    return Usage(
        conversations=total,
        days=period.days(),
        calls_by_tool=dict(calls),
        shares=shares,
        never=[tool for tool in catalog.distinct_tools if tool not in calls],
        no_discovery_share=conversations.share_within(tool for tool in shares if shares[tool] > ALWAYS_ABOVE),
        loops=sorted(conversations.loops.values(), key=lambda loop: (-loop.runs, -loop.longest, loop.tool.id)),
        unknown=strangers,
        unknown_calls=unknown_calls,
        calls_without_conversation=without_conversation,
        assumed_prefixes=sorted(names.assumed),
    )
