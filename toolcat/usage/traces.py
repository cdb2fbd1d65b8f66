"""Each call once, in its conversation, from spans that nest."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Final

from toolcat.usage.log_fields import Call
from toolcat.usage.records import is_gateway_call
from toolcat.usage.spans import Span

# Far more than real traces have. It also ends a walk round parents that form a ring.
_MOST_ANCESTORS: Final = 200


class Traces:
    """Holds the outline of each trace to the end, since a span is written before its parent, or in another file."""

    def __init__(self) -> None:
        self._traces: dict[str, dict[str, Span]] = defaultdict(dict)
        self._has_tool_spans = False

    def add(self, spans: Iterable[Span]) -> None:
        for span in spans:
            trace = self._traces[span.trace]
            earlier = trace.get(span.id)
            if earlier and _was_exported_twice(earlier, span):
                continue
            trace[span.id if span.id and not earlier else f"#{len(trace)}"] = span
            self._has_tool_spans = self._has_tool_spans or span.call is not None

    def calls(self) -> Iterator[Call]:
        """Yield the calls that tools' spans record. Where only the model is traced, yield those that it asked for."""
        for trace_id, trace in self._traces.items():
            # Spans that have no trace's id have nothing to do with each other.
            shared = _conversation_of_trace(trace.values()) if trace_id else ""
            for span, call in _run_calls(trace) if self._has_tool_spans else _requested_calls(trace):
                named = (each.conversation for each in (span, *_ancestors(span, trace)) if each.conversation)
                yield call._replace(conversation=next(named, shared or span.mcp_session or trace_id))


def _was_exported_twice(first: Span, second: Span) -> bool:
    if first.call and second.call:
        return (first.call.tool, first.call.time) == (second.call.tool, second.call.time)
    return first.call is second.call


def _run_calls(trace: dict[str, Span]) -> Iterator[tuple[Span, Call]]:
    for span in trace.values():
        if span.call and not _repeats_an_ancestor(span, span.call, trace):
            yield span, span.call


def _requested_calls(trace: dict[str, Span]) -> Iterator[tuple[Span, Call]]:
    # A span around a model's span may repeat its output.
    outer = {each.id for span in trace.values() if span.requested for each in _ancestors(span, trace)}
    for span in trace.values():
        if span.id not in outer:
            yield from ((span, call) for call in span.requested)


def _conversation_of_trace(spans: Collection[Span]) -> str:
    """Return the one conversation that a trace's spans name, or else their one MCP session."""
    names = {span.conversation for span in spans} - {""} or {span.mcp_session for span in spans} - {""}
    return names.pop() if len(names) == 1 else ""


def _ancestors(span: Span, trace: dict[str, Span]) -> Iterator[Span]:
    current = span
    for _ in range(_MOST_ANCESTORS):
        parent = trace.get(current.parent)
        if parent is None or parent is span:
            return
        yield parent
        current = parent


def _repeats_an_ancestor(span: Span, call: Call, trace: dict[str, Span]) -> bool:
    """Whether a span is the client's or the server's side of a call that a span around it records."""
    for ancestor in _ancestors(span, trace):
        if not (outer := ancestor.call):
            continue
        if span.call_id and ancestor.call_id:
            return span.call_id == ancestor.call_id
        if _is_same_tool(outer.tool, call.tool) or (outer.through and is_gateway_call(call.tool)):
            return True
        if not is_gateway_call(outer.tool):
            return False
    return False


def _is_same_tool(outer: str, inner: str) -> bool:
    """Whether two names are the same, but for punctuation and the prefix that a client gives the outer one."""
    outer, inner = (re.sub(r"\W", "_", name) for name in (outer, inner))
    return outer == inner or outer.endswith(f"_{inner}")
