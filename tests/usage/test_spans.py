import json

import pytest


def console(spans):
    """Return spans as Python's console exporter prints them."""
    records = (
        {
            "name": name,
            "context": {"trace_id": f"0x{trace}", "span_id": f"0x{span}"},
            "parent_id": f"0x{parent}" if parent else None,
            "attributes": attributes,
        }
        for trace, span, parent, name, attributes in spans
    )
    return "".join(json.dumps(record, indent=4) + "\n" for record in records)


def otlp(spans):
    """Return spans as a collector writes them, with a batch for each."""
    lines = []
    for trace, span, parent, name, attributes in spans:
        pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
        record = {"traceId": trace, "spanId": span, "parentSpanId": parent, "name": name, "attributes": pairs}
        lines.append({"resourceSpans": [{"scopeSpans": [{"spans": [record]}]}]})
    return lines


def runs(name):
    return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}


def nested(trace):
    mcp = {"mcp.method.name": "tools/call", "mcp.session.id": trace}
    return [
        (trace, "5", "4", "tools/call find", mcp | runs("find")),
        (trace, "4", "3", "POST", {}),
        (trace, "3", "2", "MCP send tools/call find", mcp),
        (trace, "2", "1", "execute_tool", runs("mcp__desk__find")),
        (trace, "1", "", "invoke_agent", {"gen_ai.conversation.id": "c1"}),
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("export", [console, otlp])
def test_the_spans_of_one_call_count_once(read_logs, export, order):
    found = read_logs(export((nested("a") + nested("b"))[::order]))
    assert (found["calls"], found["conversations"]) == (2, 1)


def test_a_trace_may_be_split_over_files_or_exported_twice(read_logs):
    spans = nested("a")
    found = read_logs({"server.json": console(spans[:1]), "agent.jsonl": otlp(spans[1:] * 2)})
    assert (found["calls"], found["conversations"]) == (1, 1)


def test_siblings_and_tools_that_call_tools_count_apart(read_logs):
    spans = [("a", "2", "1", "x", runs("find")), ("a", "3", "1", "x", runs("find")), ("a", "1", "", "x", runs("read"))]
    assert read_logs(otlp(spans))["calls"] == 3


@pytest.mark.parametrize("arguments", [{}, {"gen_ai.tool.call.arguments": '{"name": "find"}'}])
def test_a_call_through_serve_counts_once(read_logs, arguments):
    layers = [runs("call_tool") | arguments, runs("call_tool"), runs("find")]
    found = read_logs(otlp(("a", str(depth + 1), str(depth), "x", each) for depth, each in enumerate(layers)))
    assert (found["calls"], found["unknown"]) == (1, [])


@pytest.mark.parametrize(
    ("name", "attributes", "session_key"),
    [
        ("tool_call", {"gen_ai.operation.name": "tool_call", "gen_ai.tool.name": "mcp_desk_find"}, "session.id"),
        ("tools/call find", {"mcp.method.name": "tools/call"}, "mcp.session.id"),
        ("find", {"openinference.span.kind": "TOOL", "input.value": "private"}, "session.id"),
        ("ai.toolCall", {"ai.toolCall.name": "find"}, "ai.telemetry.metadata.sessionId"),
        ("find.tool", {"traceloop.span.kind": "tool", "traceloop.entity.name": "find"}, "session.id"),
        ("llm", {"llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "find"}, "session.id"),
        ("llm", {"gen_ai.output.messages": '[{"parts": [{"type": "tool_call", "name": "find"}]}]'}, "session.id"),
    ],
)
def test_conventions(read_logs, name, attributes, session_key):
    found = read_logs(otlp((trace, "1", "", name, attributes | {session_key: "s"}) for trace in "ab"))
    assert (found["calls"], found["conversations"]) == (2, 1)


def test_a_call_that_was_asked_for_and_run_counts_once(read_logs):
    asked = {"ai.response.toolCalls": '[{"toolName": "find"}]'}
    model = [("a", "2", "1", "doGenerate", asked), ("a", "1", "", "generateText", asked)]
    assert read_logs(otlp(model))["calls"] == 1
    assert read_logs(otlp([*model, ("a", "3", "1", "ai.toolCall", {"ai.toolCall.name": "find"})]))["calls"] == 1


def test_parents_in_a_ring_end(read_logs):
    spans = [("a", "1", "2", "x", runs("find")), ("a", "2", "3", "x", {}), ("a", "3", "2", "x", {})]
    assert read_logs(otlp(spans))["calls"] == 1
