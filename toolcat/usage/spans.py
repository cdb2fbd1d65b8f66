"""OpenTelemetry spans, as exporters lay them out and as each convention names a tool."""

import re
import sys
from collections.abc import Iterator
from typing import Final, NamedTuple

from toolcat.model import Json, as_object
from toolcat.usage.log_fields import Call
from toolcat.usage.messages import uses_in
from toolcat.usage.records import (
    NotACallError,
    call_of,
    decoded,
    first_text,
    flattened,
    objects_in,
    text_of,
    unwrapped,
)

_SPAN_IDS: Final = ("spanId", "span_id")
_TRACE_IDS: Final = ("traceId", "trace_id")
_CONTEXTS: Final = ("context", "spanContext", "_spanContext")
_CONVENTIONS: Final = ("gen_ai.", "openinference.", "mcp.method.", "ai.toolCall.")
_TOOL_OPERATIONS: Final = ("execute_tool", "tool_call")
_TOOL_NAMES: Final = ("gen_ai.tool.name", "ai.toolCall.name", "tool.name", "mcp.tool.name", "traceloop.entity.name")
_CALL_IDS: Final = ("gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id")
_ARGUMENTS: Final = ("gen_ai.tool.call.arguments", "ai.toolCall.args", "ai.toolCall.input", "input.value")
# Libraries put these before the fields that an application adds, such as its session's id.
_OWN_FIELDS: Final = re.compile(
    r"^(?:ai\.telemetry\.metadata|ai\.settings\.context|traceloop\.association\.properties|langfuse)\."
)
# In a span, `thread.id` is the operating system's thread. The others are weaker than a name on another span.
_NOT_CONVERSATIONS: Final = ("thread.id", "mcp.session.id", *_TRACE_IDS)
_REQUESTED_NAME: Final = re.compile(
    r"llm\.output_messages\.0\.message\.tool_calls\.\d+\.tool_call\.function\.name"
    r"|gen_ai\.completion\.0\.tool_calls\.\d+\.name"
)


class Span(NamedTuple):
    trace: str
    id: str
    parent: str
    conversation: str
    """Empty unless this span names one."""
    mcp_session: str
    call: Call | None
    """The tool that it runs."""
    call_id: str
    requested: tuple[Call, ...]
    """The calls that a model asks for in it."""


def spans_in(record: dict[str, Json], path: str, line: int) -> list[Span] | None:
    """Return the spans of an OTLP export, or the one span that a record is. Return None for other records."""
    if "resourceSpans" in record or "resource_spans" in record:
        return [
            _span(span, _attributes(batch.get("resource")), path, line)
            for batch in objects_in(record.get("resourceSpans", record.get("resource_spans")))
            for scope in objects_in(batch.get("scopeSpans", batch.get("scope_spans")))
            for span in objects_in(scope.get("spans"))
        ]
    return [_span(record, _attributes(record.get("resource")), path, line)] if _is_span(record) else None


def _is_span(record: dict[str, Json]) -> bool:
    if "gen_ai.operation.name" in record:
        return True
    if "name" not in record or "tool" in record:
        return False
    if "attributes" not in record:
        return "spanId" in record or "span_id" in record
    has_id = bool(_id_of(record, _SPAN_IDS) or first_text(record, _TRACE_IDS))
    return has_id or any(key.startswith(_CONVENTIONS) for key in _attributes(record))


def _span(span: dict[str, Json], resource: dict[str, Json], path: str, line: int) -> Span:
    attributes = {_OWN_FIELDS.sub("", key): value for key, value in _attributes(span).items()}
    fields = resource | flattened(span) | attributes
    mcp_session = text_of(fields.get("mcp.session.id"))
    for key in _NOT_CONVERSATIONS:
        fields.pop(key, None)
    place = call_of(fields, path, line)
    if isinstance(place.time, list) and place.time:
        # The JavaScript SDK keeps a time as seconds and nanoseconds.
        place = place._replace(time=place.time[0])
    call = None
    if tool := _tool_of(text_of(span.get("name")), fields):
        arguments = next((fields[key] for key in _ARGUMENTS if key in fields), None)
        call = unwrapped(place._replace(tool=sys.intern(tool)), arguments)
    parent = first_text(span, ("parentSpanId", "parent_span_id", "parent_id", "parentId"))
    return Span(
        trace=sys.intern(_id_of(span, _TRACE_IDS)),
        id=_id_of(span, _SPAN_IDS) or _plain_id(text_of(span.get("id"))),
        parent=_plain_id(parent or first_text(as_object(span.get("parentSpanContext")), _SPAN_IDS)),
        conversation=sys.intern(place.conversation),
        mcp_session=mcp_session,
        call=call,
        call_id=first_text(fields, _CALL_IDS),
        requested=() if call else tuple(_requested_calls(fields, place)),
    )


def _tool_of(span_name: str, fields: dict[str, Json]) -> str:
    """Return the name of the tool that a span runs, or nothing for a span of another kind."""
    tool = first_text(fields, _TOOL_NAMES)
    verb, _, subject = span_name.partition(" ")
    if fields.get("mcp.method.name") == "tools/call":
        return tool or span_name.partition("tools/call ")[2]
    if first_text(fields, ("openinference.span.kind", "traceloop.span.kind")).lower() == "tool":
        return tool or span_name
    if "ai.toolCall.name" in fields:
        return tool
    implied_operation = "execute_tool" if fields.get("gen_ai.tool.name") else verb
    operation = fields.get("gen_ai.operation.name") or implied_operation
    if operation not in _TOOL_OPERATIONS:
        return ""
    if not tool and verb == "execute_tool":
        tool = subject
    if not tool and operation == "execute_tool":
        raise NotACallError("this execute_tool span has no `gen_ai.tool.name`")
    return tool


def _requested_calls(fields: dict[str, Json], place: Call) -> Iterator[Call]:
    """Yield the calls in the output of a model's span."""
    if messages := objects_in(decoded(fields.get("gen_ai.output.messages"))):
        for use in uses_in(messages[0]):
            yield unwrapped(place._replace(tool=use.name), use.arguments)
    elif calls := objects_in(decoded(fields.get("ai.response.toolCalls"))):
        for call in calls:
            if name := text_of(call.get("toolName")):
                yield unwrapped(place._replace(tool=name), call.get("input"))
    else:
        for key, value in fields.items():
            if _REQUESTED_NAME.fullmatch(key) and (name := text_of(value)):
                yield unwrapped(place._replace(tool=name), fields.get(key.removesuffix("name") + "arguments"))


def _id_of(span: dict[str, Json], keys: tuple[str, ...]) -> str:
    for owner in (span, *(as_object(span.get(context)) for context in _CONTEXTS)):
        if text := first_text(owner, keys):
            return _plain_id(text)
    return ""


def _plain_id(text: str) -> str:
    """Return an id without the `0x` that Python's console exporter adds, so that it matches another process's."""
    return text.removeprefix("0x")


def _attributes(owner: Json) -> dict[str, Json]:
    """Return the attributes of a span or a resource, written as an object or as OTLP's list of pairs."""
    attributes = as_object(owner).get("attributes")
    if isinstance(attributes, dict):
        return attributes
    return {text_of(pair.get("key")): _bare_value(pair.get("value")) for pair in objects_in(attributes)}


def _bare_value(value: Json) -> Json:
    """Return the value within OTLP's wrapper for its type, such as `{"stringValue": "a"}`."""
    return next(iter(value.values()), None) if isinstance(value, dict) else value
