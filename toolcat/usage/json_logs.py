"""Calls from JSON: plain records, MCP requests and OpenTelemetry spans."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Final

from toolcat.documents.limits import MAX_FILE_BYTES
from toolcat.errors import InputError
from toolcat.model import Json, as_object
from toolcat.usage.log_fields import Call, fields_among, is_remark

_EXAMPLE: Final = '{"conversation": "c1", "tool": "get_ticket", "time": "2026-03-02T09:30:00Z"}'
_ENVELOPES: Final = ("message", "request", "payload", "body", "msg", "data")
_CONTEXTS: Final = ("attributes", "_meta", "metadata", "meta", "headers", "context")
_NAMED_PARTS: Final = ("tool", "function", "conversation", "session", "thread", "server")
_EVENT_KEYS: Final = ("type", "event", "role", "level")
_SPAN_IDS: Final = ("spanId", "span_id", "traceId", "trace_id")
_BETWEEN_VALUES: Final = re.compile(r"[\s,\[\]]*")


class _NotACallError(ValueError):
    """A record that should describe a call, but does not."""


def json_calls(lines: Iterator[str], path: str, first_line: int) -> Iterator[Call]:
    first = next(lines)
    read_values = _document_values if _continues_on_next_line(first) else _line_values
    for line, value in read_values(chain([first], lines), path, first_line):
        try:
            for record in value if isinstance(value, list) else (value,):
                yield from _calls(record, line)
        except _NotACallError as error:
            raise InputError(path, f"{error}; a call looks like {_EXAMPLE}", (line, 1)) from None


def _continues_on_next_line(line: str) -> bool:
    text = line.strip()
    return text.endswith(("{", "[", ",")) or (text.startswith("[") and not text.endswith("]"))


def _line_values(lines: Iterator[str], path: str, first_line: int) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(lines, first_line):
        if (text := line.rstrip()) and not is_remark(text):
            try:
                yield number, json.loads(text)
            except (ValueError, RecursionError) as error:
                raise _syntax_error(error, path, number) from None


def _document_values(lines: Iterator[str], path: str, first_line: int) -> Iterator[tuple[int, Json]]:
    """Yield each value of indented JSON with its line: one object, an array of them, or one after another."""
    text = _joined(lines, path)
    decoder = json.JSONDecoder()
    line = first_line
    previous_start = end = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        start = gap.end()
        line += text.count("\n", previous_start, start)
        previous_start = start
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _syntax_error(error, path, first_line) from None
        yield line, value


def _joined(lines: Iterator[str], path: str) -> str:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > MAX_FILE_BYTES:
            raise InputError(path, f"indented JSON is read up to {MAX_FILE_BYTES >> 20} MB; write one call a line")
    return "".join(kept)


def _syntax_error(error: Exception, path: str, first_line: int) -> InputError:
    if not isinstance(error, json.JSONDecodeError):
        return InputError(path, "a value is too deep or too long to read", (first_line, 1))
    # Python's message may end in words that lead to a position, which is shown apart here.
    complaint = error.msg.removesuffix(" at").removesuffix(" starting")
    cause = f"not valid JSON: {complaint[0].lower()}{complaint[1:]}; mend or delete the line"
    return InputError(path, cause, (first_line + error.lineno - 1, error.colno))


def _calls(record: Json, line: int) -> Iterator[Call]:
    if not isinstance(record, dict):
        raise _NotACallError("expected an object")
    if batches := record.get("resourceSpans", record.get("resource_spans")):
        for batch in _objects(batches):
            resource = _attributes(batch.get("resource"))
            for scope in _objects(batch.get("scopeSpans", batch.get("scope_spans"))):
                for span in _objects(scope.get("spans")):
                    yield from _span_calls(span, resource, line)
    elif _is_rpc(record):
        yield from _request_calls(record, record, line)
    elif (message := _enclosed_rpc(record)) is not None:
        yield from _request_calls(message, record, line)
    elif _is_span(record):
        yield from _span_calls(record, _attributes(record.get("resource")), line)
    else:
        call = _call(_flattened(record), line)
        if call.tool:
            yield call
        # A log of several kinds of event holds lines that are no call.
        elif record and not any(key in record for key in (*_EVENT_KEYS, "resourceSpans")):
            raise _NotACallError("no field names the tool")


def _is_rpc(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    method = value.get("method")
    return "jsonrpc" in value or (isinstance(method, str) and ("/" in method or method in ("initialize", "ping")))


def _enclosed_rpc(record: Json) -> Json:
    """Return the JSON-RPC message that a log record wraps, as an object or as text; None if there is none."""
    for key in _ENVELOPES:
        value = record.get(key)
        if isinstance(value, str) and '"jsonrpc"' in value:
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                continue
        if value and _is_rpc(value):
            return value
    return None


def _request_calls(message: Json, envelope: Json, line: int) -> Iterator[Call]:
    if message.get("method") != "tools/call":
        return
    params = as_object(message.get("params"))
    meta = as_object(params.get("_meta"))
    # Keys of `_meta` may have a vendor's prefix. Arguments are never read: a tool may have one called `session`.
    fields = {key.rpartition("/")[2]: value for key, value in meta.items()} | _flattened(message) | _flattened(envelope)
    call = _call(fields, line)
    if not (tool := _text(params.get("name")) or call.tool):
        raise _NotACallError("this tools/call request has no `params.name`")
    yield call._replace(tool=tool)


def _is_span(record: Json) -> bool:
    if "gen_ai.operation.name" in record:
        return True
    if "name" not in record or "tool" in record:
        return False
    if "attributes" not in record:
        return "spanId" in record or "span_id" in record
    has_id = any(key in record for key in _SPAN_IDS) or "span_id" in as_object(record.get("context"))
    return has_id or _has_gen_ai_attribute(record)


def _has_gen_ai_attribute(span: Json) -> bool:
    return any(key.startswith("gen_ai.") for key in _attributes(span))


def _span_calls(span: Json, resource: dict[str, Json], line: int) -> Iterator[Call]:
    fields = resource | _flattened(span) | _attributes(span)
    verb, _, subject = _text(span.get("name")).partition(" ")
    tool = _text(fields.get("gen_ai.tool.name"))
    implied_operation = "execute_tool" if tool else verb
    if (fields.get("gen_ai.operation.name") or implied_operation) != "execute_tool":
        return
    if not tool and verb == "execute_tool":
        tool = subject
    if not tool:
        raise _NotACallError("this execute_tool span has no `gen_ai.tool.name`")
    # In a span, `thread.id` is the operating system's thread.
    fields.pop("thread.id", None)
    yield _call(fields, line)._replace(tool=tool)


def _attributes(owner: Json) -> dict[str, Json]:
    """Return the attributes of a span or a resource, written as an object or as OTLP's list of pairs."""
    attributes = as_object(owner).get("attributes")
    if isinstance(attributes, dict):
        return attributes
    return {_text(pair.get("key")): _unwrapped(pair.get("value")) for pair in _objects(attributes)}


def _unwrapped(value: Json) -> Json:
    """Return the value within OTLP's wrapper for its type, such as `{"stringValue": "a"}`."""
    return next(iter(value.values()), None) if isinstance(value, dict) else value


def _objects(value: Json) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _flattened(record: dict[str, Json]) -> dict[str, Json]:
    """Return a record with the fields of its known nested objects brought to the top, where its own fields win."""
    fields = record
    for key, value in record.items():
        if type(value) is dict:
            if key in _CONTEXTS:
                fields = value | fields
            elif key in _NAMED_PARTS:
                fields = {f"{key}.{part}": each for part, each in value.items()} | fields
    return fields


def _call(record: dict[str, Json], line: int) -> Call:
    fields = fields_among(tuple(record))
    time = next((record[key] for key in fields.time if record[key] not in (None, "")), None)
    tool = _first_text(record, fields.tool)
    conversation = _first_text(record, fields.conversation)
    server = _first_text(record, fields.server)
    return Call(tool, conversation, server, time, line)


def _first_text(record: dict[str, Json], keys: tuple[str, ...]) -> str:
    for key in keys:
        if text := _text(record[key]):
            return text
    return ""


def _text(value: Json) -> str:
    if isinstance(value, str):
        return value.strip()
    return str(value) if type(value) in (int, float) else ""
