import csv
import io

import pytest

from support import HELPDESK, tool, write

WEATHER = tool(
    "get_current_weather",
    "Get the current weather in a given location",
    location="The city and state, e.g. San Francisco, CA",
    unit={"type": "string", "description": "The unit of temperature to return", "enum": ["celsius", "fahrenheit"]},
)
SIDE = {"type": "string", "description": "Preferred mooring side", "enum": ["port", "starboard"]}
HARBOUR = [
    tool("book_berth", "Reserve a berth for a visiting boat.", boat="Registered boat name", side=SIDE),
    tool("ring_bell", "Signal closing time."),
    tool("raise_flag", "Warn boats of a storm."),
]


def estimated(toolcat, tools, provider, *options):
    path = write("tools.json", tools)
    return toolcat("tokens", path, "--provider", provider, "--format", "json", *options).json["estimates"][0]


# The cookbook's prompts of 101 and 105 tokens hold 33 and 34 of messages.
@pytest.mark.parametrize(("provider", "tokens"), [("openai", 68), ("openai:gpt-4", 71)])
def test_the_cookbooks_weather_tool(toolcat, provider, tokens):
    assert estimated(toolcat, [WEATHER], provider)["total"] == {"low": tokens, "high": tokens}


def test_overhead_is_counted_once(toolcat):
    estimate = estimated(toolcat, HARBOUR, "openai")
    assert [each["low"] for each in estimate["tools"]] == [47, 14, 15]
    assert (estimate["overhead"], estimate["total"]["high"]) == (12, 88)


@pytest.mark.parametrize("keyword", ["properties", "items", "anyOf", "$defs"])
def test_nested_schemas_widen_the_range(toolcat, keyword):
    leaf = {"type": "string", "description": "word " * 100}
    inner = {"items": leaf, "anyOf": [leaf]}.get(keyword, {"leaf": leaf})
    estimate = estimated(toolcat, [tool("nest", outer={keyword: inner})], "openai")
    assert 100 < estimate["total"]["high"] - estimate["total"]["low"] < 120
    assert "nested schemas of 1 tool" in estimate["basis"]


def test_odd_schemas_are_estimated(toolcat):
    odd = tool("odd", a=True, b={"type": ["string", "null"], "enum": [1, None], "description": 5}, c={"items": 3})
    assert estimated(toolcat, [odd], "openai")["total"]["low"] > 30


def test_anthropic_scales_the_o200k_count_whatever_the_encoding(toolcat):
    full = toolcat("tokens", write("tools.json", [WEATHER]), "--format", "json").json["totals"]["full"]
    estimate = estimated(toolcat, [WEATHER], "anthropic:claude-haiku-4-5-20251001", "--encoding", "cl100k_base")
    assert estimate["total"] == {"low": round(full * 1.05) + 496, "high": round(full * 1.32) + 496}


def test_estimates_stay_apart_from_exact_counts(toolcat):
    options = ("--provider", "openai", "--provider", "anthropic", "--provider", "openai:gpt-4o")
    document = toolcat("tokens", HELPDESK, "--format", "json", *options).json
    estimates = document.pop("estimates")
    assert [each["model"] for each in estimates] == ["gpt-4o", "opus-5"]
    assert document == toolcat("tokens", HELPDESK, "--format", "json").json
    exact, text = toolcat("tokens", HELPDESK).out, toolcat("tokens", HELPDESK, *options).out
    assert text.removeprefix(exact).startswith("\nEstimates")
    rows = list(csv.DictReader(io.StringIO(toolcat("tokens", HELPDESK, "--format", "csv", *options).out)))
    assert sum(int(row["estimated_anthropic_opus-5_high"]) for row in rows) == estimates[1]["total"]["high"]
    assert sum(int(row["full"] or 0) for row in rows) == document["totals"]["full"]


@pytest.mark.parametrize(("choice", "advice"), [("antropic", "`anthropic`?"), ("openai:gpt-9", "from gpt-4o")])
def test_an_unknown_choice_is_refused(toolcat, choice, advice):
    result = toolcat("tokens", HELPDESK, "--provider", choice)
    assert result.status == 2
    assert advice in result.err
