import json
from pathlib import Path

import pytest

from support import BIKESHARE, tool, write

PLAIN = tool("read", "Read a file.", path={"type": "string"})
TITLED = tool("read", "Read a file.", path={"type": "string", "title": "Path"})


def total(toolcat, path):
    return toolcat("tokens", path, "--format", "json").json["totals"]["full"]


def test_unknown_fields_and_the_listing_survive(toolcat):
    beside = {"server": "files", "instructions": "Be brief.", "nextCursor": "2", "x-build": 7}
    write("a.json", {**beside, "tools": [{**TITLED, "x-cost": 1}, 5]})
    result = toolcat("slim", "a.json")
    marks = {"format_version": 1, "generator": "toolcat slim"}
    assert result.json == {**marks, **beside, "tools": [{**PLAIN, "x-cost": 1}]}
    assert "1 malformed tool" in result.err


def test_several_servers_stay_apart_and_the_promised_count_is_true(toolcat):
    write("a.json", {"instructions": "Be brief.", "x-build": 7, "tools": [TITLED]})
    write("b.json", [TITLED])
    result = toolcat("slim", "a.json", "b.json", "-o", "out.json")
    written = json.loads(Path("out.json").read_text())
    assert [each["_meta"] for each in written["tools"]] == [{"server": "a"}, {"server": "b"}]
    assert "Be brief." in written["instructions"]
    assert "`x-build`" in result.err
    assert f"→ {total(toolcat, 'out.json')} tokens" in result.err


def test_openapi_comes_out_as_mcp(toolcat):
    write("api.json", {"openapi": "3.0.0", "paths": {"/a": {"get": {"deprecated": True, "tags": ["old"]}}}})
    assert toolcat("slim", "api.json").json["tools"][0]["_meta"] == {
        "deprecated": True,
        "tags": ["old"],
        "route": "GET /a",
    }
    result = toolcat("slim", BIKESHARE, "-o", "out.json")
    assert f" {total(toolcat, 'out.json'):,} tokens" in result.err


@pytest.mark.parametrize("output", ["in/a.json", "soft.json", "hard.json", "in/notes.txt"])
def test_the_input_is_never_written(toolcat, output):
    source = write("in/a.json", [TITLED])
    Path("soft.json").symlink_to(source)
    Path("hard.json").hardlink_to(source)
    Path("in/notes.txt").write_text("Mine.")
    before = Path(output).read_bytes()
    assert toolcat("slim", "in", "-o", output).status == 2
    assert Path(output).read_bytes() == before


def test_hoisting_is_on_request_and_needs_a_target_that_follows_references(toolcat):
    address = {"type": "string", "description": "A postal address, with street, town, postcode and country. " * 4}
    write("a.json", [tool("ship", "Ship.", sender=address, recipient=address)])
    assert "$ref" not in toolcat("slim", "a.json").out
    assert "$ref" in toolcat("slim", "a.json", "--hoist", "--target", "openai").out
    refused = toolcat("slim", "a.json", "--hoist", "--target", "gemini")
    assert (refused.status, refused.out) == (2, "")
    assert "leave out --hoist" in refused.err


def test_skills_are_refused(toolcat):
    Path("SKILL.md").write_text("---\nname: tidy\ndescription: Tidy up.\n---\nSteps.\n")
    result = toolcat("slim", "SKILL.md")
    assert result.status == 2
    assert "skills" in result.err
