"""Calls from JSON: tells the kinds of record apart, and reads plain records and MCP requests."""

from collections.abc import Iterator
from itertools import chain
from typing import Final

from toolcat.errors import InputError
from toolcat.model import Json, as_object
from toolcat.usage.histories import Histories
from toolcat.usage.json_values import Value, json_values
from toolcat.usage.log_fields import Call, NotALogError
from toolcat.usage.messages import exchange_in, is_message, is_transcript_line
from toolcat.usage.records import NotACallError, call_of, decoded, flattened, is_built_in, text_of, unwrapped
from toolcat.usage.spans import spans_in
from toolcat.usage.traces import Traces

_EXAMPLE: Final = '{"conversation": "c1", "tool": "get_ticket", "time": "2026-03-02T09:30:00Z"}'
_ENVELOPES: Final = ("message", "request", "payload", "body", "msg", "data")
_EVENT_KEYS: Final = frozenset(
    {"type", "event", "role", "level", "error", "severity_number"}
    | {"resourceLogs", "resource_logs", "resourceMetrics", "resource_metrics"}
)


class JsonLogs:
    """Reads the JSON files of one log. Messages and spans repeat calls, so theirs are held until all are read."""

    def __init__(self) -> None:
        self._histories = Histories()
        self._traces = Traces()
        self._is_transcript = False

    def read(self, lines: Iterator[str], path: str, first_line: int) -> Iterator[Call]:
        """Yield the calls of a file that need not be held."""
        self._is_transcript = False
        self._histories.start_file()
        for number, value in enumerate(_with_whole_histories(json_values(lines, path, first_line))):
            try:
                yield from self._calls(value.content, path, value.line)
            except NotACallError as error:
                kind = InputError if number else NotALogError
                raise kind(path, f"{error}; a call looks like {_EXAMPLE}", (value.line, 1)) from None

    def held_calls(self) -> Iterator[Call]:
        return chain(self._histories.calls(), self._traces.calls())

    def _calls(self, record: Json, path: str, line: int) -> Iterator[Call]:
        if isinstance(record, list):
            yield from self._listed_calls(record, path, line)
        elif not isinstance(record, dict):
            raise NotACallError("expected an object")
        elif (message := _rpc_in(record)) is not None:
            yield from _request_calls(message, record, path, line)
        elif (spans := spans_in(record, path, line)) is not None:
            self._traces.add(spans)
        else:
            self._is_transcript = self._is_transcript or is_transcript_line(record)
            if exchange := exchange_in(record, path, line):
                self._histories.add(exchange)
            elif not (self._is_transcript and "type" in record):
                yield from self._plain_calls(record, path, line)

    def _listed_calls(self, records: list[Json], path: str, line: int) -> Iterator[Call]:
        if records and _opens_history(records[0]):
            records = [{"messages": records}]
        for record in records:
            if not isinstance(record, dict):
                raise NotACallError("expected an object")
            yield from self._calls(record, path, line)

    def _plain_calls(self, record: dict[str, Json], path: str, line: int) -> Iterator[Call]:
        if "inputSchema" in record or "input_schema" in record:
            raise NotACallError("this is a tool's definition")
        call = call_of(flattened(record), path, line)
        if not call.tool:
            # A log of several kinds of event holds lines that are no call.
            if record and _EVENT_KEYS.isdisjoint(record) and "hook_event_name" not in record:
                raise NotACallError("no field names the tool")
            return
        call = unwrapped(call, record.get("arguments", record.get("tool_input")))
        if "hook_event_name" not in record:
            yield call
        else:
            # Claude Code's hooks report a call before it runs, and again after.
            call = call._replace(is_built_in=not call.through and is_built_in(call.tool))
            self._histories.add_call(call, text_of(record.get("tool_use_id")))


def _with_whole_histories(values: Iterator[Value]) -> Iterator[Value]:
    """Yield the values, with the items of a list of messages put together again, since they are one conversation."""
    history: Value | None = None
    previous_list = 0
    try:
        for value in values:
            if value.list_line != previous_list:
                if history:
                    yield history
                opens = value.list_line and _opens_history(value.content)
                history = Value([], value.list_line) if opens else None
                previous_list = value.list_line
            if history:
                history.content.append(value.content)
            else:
                yield value
    except InputError:
        # What stands before a cut still counts.
        if history:
            yield history
        raise
    if history:
        yield history


def _opens_history(record: Json) -> bool:
    """Whether the first item of a list makes it one conversation: a message that names no conversation of its own."""
    if not is_message(record) or "stop_reason" in record:
        return False
    return not call_of(flattened(record), "", 0).conversation


def _is_rpc(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    method = value.get("method")
    return "jsonrpc" in value or (isinstance(method, str) and ("/" in method or method in ("initialize", "ping")))


def _rpc_in(record: dict[str, Json]) -> Json:
    """Return the JSON-RPC message that a record is or wraps, as an object or as text; None if there is none."""
    if _is_rpc(record):
        return record
    for key in _ENVELOPES:
        value = record.get(key)
        if isinstance(value, str) and '"jsonrpc"' in value:
            value = decoded(value)
        if value and _is_rpc(value):
            return value
    return None


def _request_calls(message: Json, envelope: Json, path: str, line: int) -> Iterator[Call]:
    if message.get("method") != "tools/call":
        return
    params = as_object(message.get("params"))
    meta = as_object(params.get("_meta"))
    # Keys of `_meta` may have a vendor's prefix. Arguments are no fields: a tool may have one called `session`.
    fields = {key.rpartition("/")[2]: value for key, value in meta.items()} | flattened(message) | flattened(envelope)
    call = call_of(fields, path, line)
    if not (tool := text_of(params.get("name")) or call.tool):
        raise NotACallError("this tools/call request has no `params.name`")
    yield unwrapped(call._replace(tool=tool), params.get("arguments"))
