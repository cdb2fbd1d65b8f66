"""Calls from JSON: plain records, MCP requests and OpenTelemetry spans."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Final

from toolcat.documents.limits import MAX_FILE_BYTES
from toolcat.errors import InputError
from toolcat.model import Json
from toolcat.usage.log_fields import Call, fields_among, is_remark

_EXAMPLE: Final = '{"conversation": "c1", "tool": "get_ticket", "time": "2026-03-02T09:30:00Z"}'
_ENVELOPES: Final = ("message", "request", "payload", "body", "msg", "data")
_CONTEXTS: Final = ("attributes", "_meta", "metadata", "meta", "headers", "context")
_NAMED_PARTS: Final = ("tool", "function", "conversation", "session", "thread", "server")
_EVENT_KEYS: Final = ("type", "event", "role", "level")
_SPAN_IDS: Final = ("spanId", "span_id", "traceId", "trace_id")
_BETWEEN_VALUES: Final = re.compile(r"[\s,\[\]]*")


def json_calls(lines: Iterator[str], path: str, first_line: int) -> Iterator[Call]:
    first = next(lines)
    is_document = first.rstrip()[-1] in "{[," or (first.lstrip()[0] == "[" and first.rstrip()[-1] != "]")
    for line, value in (_document_values if is_document else _line_values)(chain([first], lines), path, first_line):
        try:
            for record in value if isinstance(value, list) else (value,):
                yield from _calls(record, line)
        except ValueError as error:
            raise InputError(path, f"{error}; a call looks like {_EXAMPLE}", (line, 1)) from None


def _line_values(lines: Iterator[str], path: str, first_line: int) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(lines, first_line):
        if (text := line.rstrip()) and not is_remark(text):
            try:
                yield number, json.loads(text)
            except (ValueError, RecursionError) as error:
                raise _syntax_error(error, path, number) from None


def _document_values(lines: Iterator[str], path: str, first_line: int) -> Iterator[tuple[int, Json]]:
    """Indented JSON: one object, an array of them, or one after another."""
    parts, size = [], 0
    for part in lines:
        parts.append(part)
        if (size := size + len(part)) > MAX_FILE_BYTES:
            raise InputError(path, f"indented JSON is read up to {MAX_FILE_BYTES >> 20} MB; write one call a line")
    text, decoder, line, counted, end = "".join(parts), json.JSONDecoder(), first_line, 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            raise _syntax_error(error, path, first_line) from None
        yield line, value


def _syntax_error(error: Exception, path: str, first_line: int) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        cause = f"not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at').removesuffix(' starting')}"
        return InputError(path, f"{cause}; mend or delete the line", (first_line + error.lineno - 1, error.colno))
    return InputError(path, "a value is too deep or too long to read", (first_line, 1))


def _calls(record: Json, line: int) -> Iterator[Call]:
    if not isinstance(record, dict):
        raise ValueError("expected an object")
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
            raise ValueError("no field names the tool")


def _is_rpc(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    method = value.get("method")
    return "jsonrpc" in value or (isinstance(method, str) and ("/" in method or method in ("initialize", "ping")))


def _enclosed_rpc(record: Json) -> Json:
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
    params = message["params"] if isinstance(message.get("params"), dict) else {}
    meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
    # Keys of `_meta` may have a vendor's prefix. Arguments are never read: a tool may have one called `session`.
    fields = {key.rpartition("/")[2]: value for key, value in meta.items()} | _flattened(message) | _flattened(envelope)
    call = _call(fields, line)
    if not (tool := _text(params.get("name")) or call.tool):
        raise ValueError("this tools/call request has no `params.name`")
    yield call._replace(tool=tool)


def _is_span(record: Json) -> bool:
    if "gen_ai.operation.name" in record:
        return True
    context = record.get("context")
    has_id = any(key in record for key in _SPAN_IDS) or (isinstance(context, dict) and "span_id" in context)
    if "attributes" in record:
        return "name" in record and "tool" not in record and (has_id or _has_operation(record))
    return has_id and "name" in record and ("spanId" in record or "span_id" in record) and "tool" not in record


def _has_operation(span: Json) -> bool:
    return any(key.startswith("gen_ai.") for key in _attributes(span))


def _span_calls(span: Json, resource: dict[str, Json], line: int) -> Iterator[Call]:
    fields = resource | _flattened(span) | _attributes(span)
    verb, _, subject = _text(span.get("name")).partition(" ")
    named = _text(fields.get("gen_ai.tool.name"))
    operation = fields.get("gen_ai.operation.name") or ("execute_tool" if named else verb)
    if operation != "execute_tool":
        return
    if not (tool := named or (subject if verb == "execute_tool" else "")):
        raise ValueError("this execute_tool span has no `gen_ai.tool.name`")
    # In a span, `thread.id` is the operating system's thread.
    fields.pop("thread.id", None)
    yield _call(fields, line)._replace(tool=tool)


def _attributes(owner: Json) -> dict[str, Json]:
    attributes = owner.get("attributes") if isinstance(owner, dict) else None
    if isinstance(attributes, dict):
        return attributes
    return {
        _text(pair.get("key")): next(iter(value.values()), None) if isinstance(value, dict) else value
        for pair in _objects(attributes)
        for value in [pair.get("value")]
    }


def _objects(value: Json) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _flattened(record: dict[str, Json]) -> dict[str, Json]:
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
    tool, conversation, server = (_first(record, keys) for keys in fields[:3])
    return Call(tool, conversation, server, time, line)


def _first(record: dict[str, Json], keys: tuple[str, ...]) -> str:
    for key in keys:
        if text := _text(record[key]):
            return text
    return ""


def _text(value: Json) -> str:
    return value.strip() if isinstance(value, str) else str(value) if type(value) in (int, float) else ""
