"""Plays conversations through a real loader, and counts what each turn sends."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from toolcat.audit.conversations import Need, Sample
from toolcat.audit.setups import Setup
from toolcat.audit.strategies import Replay
from toolcat.model import Catalog, compact_json
from toolcat.tokens.tokenizer import Tokenizer


class _Turn(NamedTuple):
    """What one request holds, besides what is always sent."""

    loaded: Sequence[str]
    """The ids of the tools that were loaded on demand, and are sent as definitions."""
    replies: tuple[str, ...]
    """The replies of the searches so far, which stay in the history."""


def replay(setup: Setup, sample: Sample, catalog: Catalog, tokenizer: Tokenizer) -> Replay:
    """Return what a turn sends on average, over all the turns of all the conversations."""
    played = [list(_turns(setup, needs)) for needs in sample.conversations]
    turns = [turn for conversation in played for turn in conversation]
    loaded = {tool_id for turn in turns for tool_id in turn.loaded}
    definitions = {tool.id: compact_json(tool.visible) for tool in catalog.distinct_tools if tool.id in loaded}
    of_tool = _counted(definitions, tokenizer)
    of_reply = _counted({reply: reply for conversation in played for reply in conversation[-1].replies}, tokenizer)
    in_definitions = [sum(of_tool[tool_id] for tool_id in turn.loaded) for turn in turns]
    in_replies = [sum(of_reply[reply] for reply in turn.replies) for turn in turns]
    return Replay(
        always_sent=setup.always_sent,
        definitions=round(fmean(in_definitions)),
        replies=round(fmean(in_replies)),
        largest_turn=setup.always_sent + max(map(sum, zip(in_definitions, in_replies, strict=True))),
        most_tools=setup.tools_always_sent + max(len(turn.loaded) for turn in turns),
        searches=round(fmean(len(conversation[-1].replies) for conversation in played), 1),
    )


def _counted(texts: Mapping[str, str], tokenizer: Tokenizer) -> dict[str, int]:
    return dict(zip(texts, tokenizer.count_each(texts.values()), strict=True))


def _turns(setup: Setup, needs: Sequence[Need]) -> Iterator[_Turn]:
    """Yield a turn for each search, for each call, and for the answer.

    A model asks for a tool by name where the index shows it. Otherwise it asks in words, and by name if those miss.
    """
    conversation = setup.start()
    always_loaded = len(conversation.loaded)
    replies: list[str] = []

    def turn() -> _Turn:
        return _Turn([] if setup.is_served else conversation.loaded[always_loaded:], tuple(replies))

    for need in needs:
        if tool_id := setup.ids.get(need.tool.qualified_name):
            for query in [need.words, tool_id] if setup.detail == "groups" else [tool_id]:
                if tool_id not in conversation.loaded:
                    yield turn()
                    replies.append(conversation.search_tools({"query": query}))
            if tool_id in conversation.loaded:
                conversation.load(tool_id)
        yield turn()
    yield turn()
