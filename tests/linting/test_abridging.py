"""Text output says how much of a shared fault it leaves out."""

import pytest

from support import tool, write


@pytest.mark.parametrize(("parameters", "rest"), [("a", "and 3 more, which"), ("ab", "and 9 more places, which")])
def test_places_are_not_counted_as_tools(toolcat, parameters, rest):
    arrays = {name: {"type": "array"} for name in parameters}
    write("t.json", [tool(f"dig_{number}", "Dig.", **arrays) for number in range(6)])
    shown = toolcat("check", "--select", "unsupported-schema", "--target", "openai").out
    assert "6 tools: " in shown and rest in shown
