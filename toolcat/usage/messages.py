"""The tool calls in a model's messages, as OpenAI, Anthropic and Gemini write them and Claude Code keeps them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from toolcat.model import Json, as_object
from toolcat.usage.log_fields import Call, fields_among
from toolcat.usage.records import NotACallError, call_of, decoded, first_text, flattened, objects_in, text_of

_ENVELOPES: Final = (
    *("request", "request_body", "params", "kwargs", "body", "payload", "data", "message"),
    *("response", "response_body", "result", "item", "event", "content_block"),
)
_HISTORY_KEYS: Final = ("messages", "contents", "history", "input")
_BODY_KEYS: Final = frozenset({*_ENVELOPES, *_HISTORY_KEYS, "choices", "candidates", "output", "role", "type"})
_MESSAGE_KEYS: Final = frozenset({"content", "parts", "tool_calls", "function_call"})
_CALL_TYPES: Final = ("tool_use", "mcp_tool_use", "function_call", "custom_tool_call", "mcp_call", "tool_call")
_DEEPEST_ENVELOPE: Final = 3


class ToolUse(NamedTuple):
    """A call as a model asked for it."""

    name: str
    id: str
    server: str
    arguments: Json


@dataclass
class Exchange:
    """What one record holds of a conversation."""

    place: Call
    """The conversation, time and position that the record gives to each of its calls."""
    is_transcript: bool
    history: list[Json] | None = None
    """The messages of a request, which the next request repeats."""
    reply: list[Json] | None = None
    """The messages of a response."""
    messages: list[Json] = field(default_factory=list)
    """Messages that were logged one by one."""
    response_id: str = ""
    previous_response_id: str = ""


def is_transcript_line(record: dict[str, Json]) -> bool:
    """Whether a record is from a transcript of Claude Code, or from its `stream-json` output."""
    if "type" not in record or ("sessionId" not in record and "session_id" not in record):
        return False
    return "parentUuid" in record or (record["type"] in ("assistant", "user") and is_message(record.get("message")))


def is_message(value: Json) -> bool:
    """Whether a value is a message, or a call that stands by itself as in OpenAI's Responses."""
    if not isinstance(value, dict):
        return False
    if "role" in value:
        return not _MESSAGE_KEYS.isdisjoint(value) and not _names_tool(value)
    is_call = value.get("type") in _CALL_TYPES and "name" in value and not _names_tool(value)
    return is_call and ("call_id" in value or "id" in value)


def exchange_in(record: dict[str, Json], path: str, line: int) -> Exchange | None:
    """Return the messages that a record is or wraps, or None if it has none."""
    if _BODY_KEYS.isdisjoint(record) or _names_tool(record):
        return None
    exchange = Exchange(Call("", "", "", None, line, path), is_transcript_line(record))
    _gather(record, exchange, depth=0)
    is_empty = exchange.history is None and exchange.reply is None and not exchange.messages
    return None if is_empty or _holds_arguments(record, exchange) else exchange


def _holds_arguments(record: dict[str, Json], exchange: Exchange) -> bool:
    """Whether a record is a plain one whose `name` is a tool that takes or returns messages."""
    if "name" not in record or "model" in record or is_message(record) or exchange.reply is not None:
        return False
    return not any(any(uses_in(message)) for message in (*(exchange.history or ()), *exchange.messages))


def uses_in(message: Json) -> Iterator[ToolUse]:
    """Yield the calls that a message asks for. Tools that the provider runs itself have other types."""
    blocks = [message, *objects_in(message.get("content")), *objects_in(message.get("parts"))]
    for block in blocks:
        if block.get("type") in _CALL_TYPES:
            yield _use(block, block)
        elif function := as_object(block.get("functionCall") or block.get("function_call")):
            yield _use(function, function)
    for call in objects_in(message.get("tool_calls")):
        function = as_object(call.get("function") or call.get("custom")) or call
        # Of the chunks of a streamed call, only the first has its name.
        if function.get("name") or "index" not in call:
            yield _use(function, call)


def _use(function: dict[str, Json], owner: dict[str, Json]) -> ToolUse:
    if not (name := text_of(function.get("name"))):
        raise NotACallError("a tool call in this message has no `name`")
    arguments = function.get("input") or function.get("arguments") or function.get("args")
    server = first_text(owner, ("server_label", "server_name", "namespace"))
    return ToolUse(name, first_text(owner, ("call_id", "id")), server, arguments)


def _names_tool(record: dict[str, Json]) -> bool:
    """Whether a record has a field for the tool, and so is a plain record of a call. A speaker has a `name` too."""
    return any(key != "name" and record[key] for key in fields_among(tuple(record)).tool)


def _gather(body: dict[str, Json], exchange: Exchange, depth: int) -> None:
    """Add to an exchange what a body holds, and what the bodies that it wraps hold."""
    _take_place(body, exchange)
    if previous := text_of(body.get("previous_response_id")):
        exchange.previous_response_id = previous
    if (history := _history_of(body)) is not None:
        exchange.history = history
    if (reply := _reply_of(body, exchange)) is not None:
        exchange.reply = reply
        exchange.response_id = text_of(body.get("id"))
    elif is_message(body):
        exchange.messages.append(body)
    elif depth < _DEEPEST_ENVELOPE:
        for key in _ENVELOPES:
            value = body.get(key)
            if isinstance(value, str) and value.startswith("{"):
                value = decoded(value)
            if isinstance(value, dict):
                _gather(value, exchange, depth + 1)


def _take_place(body: dict[str, Json], exchange: Exchange) -> None:
    """Take the conversation and the time from a body, unless one around it gave them."""
    place = exchange.place
    if place.conversation and place.time is not None:
        return
    found = call_of(flattened(body), place.path, place.line)
    time = place.time or text_of(found.time) or text_of(body.get("createTime") or body.get("create_time")) or None
    exchange.place = place._replace(conversation=place.conversation or found.conversation, time=time)


def _history_of(body: dict[str, Json]) -> list[Json] | None:
    for key in _HISTORY_KEYS:
        items = objects_in(body.get(key))
        if any("role" in item or "parts" in item or "call_id" in item for item in items):
            return items
    prompt = body.get("input") or body.get("contents")
    if isinstance(prompt, str) and "model" in body and "name" not in body:
        return [{"role": "user", "content": prompt}]
    return None


def _reply_of(body: dict[str, Json], exchange: Exchange) -> list[Json] | None:
    # Further choices and candidates are alternatives, of which only one is run.
    if isinstance(body.get("choices"), list):
        return [as_object(each.get("message") or each.get("delta")) for each in objects_in(body["choices"])[:1]]
    if isinstance(body.get("candidates"), list):
        return [as_object(each.get("content")) for each in objects_in(body["candidates"])[:1]]
    if isinstance(body.get("output"), list) and (body.get("object") == "response" or "name" not in body):
        return objects_in(body["output"])
    if "stop_reason" in body and is_message(body) and not exchange.is_transcript:
        return [body]
    return None
