"""What a repository's own files can make toolcat read."""

import os
from pathlib import Path

import pytest

import toolcat as library
from support import skill, tool, tool_ids, write, write_text

pytestmark = pytest.mark.usefixtures("repository")

ORDER, SECRET = tool("get_order", "Get an order."), tool("secret", "Private words.")


def link(path, target):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).symlink_to(Path(target).resolve())


@pytest.mark.parametrize(
    ("paths", "configuration"),
    [((), ""), ((".",), ""), (("skills",), ""), ((), 'catalogs.a.paths = ["skills/*/SKILL.md"]')],
)
def test_a_found_link_is_not_followed_out(toolcat, paths, configuration):
    write_text("skills/refunds/SKILL.md", skill("refunds"))
    link("skills/secret/SKILL.md", write_text("../private.md", skill("secret", "Private words.")))
    write_text("toolcat.toml", configuration)
    result = toolcat("tokens", *paths)
    assert result.status == 0
    assert "refunds" in result.out and "secret" not in result.out
    assert "skills/secret/SKILL.md is not read" in result.err


def test_a_glob_does_not_follow_a_folder_out(toolcat):
    write("mcp/shop/tools.json", [ORDER])
    link("mcp/other", write("../private/tools.json", [SECRET]).parent)
    for pattern in ("mcp/*/tools.json", "mcp/*", "mcp/**/*.json"):
        write_text("toolcat.toml", f'catalogs.a.paths = ["{pattern}"]')
        assert tool_ids(toolcat) == ["get_order"]
        assert "links out" in toolcat("tokens").err


def test_the_library_warns_of_a_link_that_it_does_not_follow():
    write("mcp/shop.json", [ORDER])
    link("mcp/other.json", write("../private.json", [SECRET]))
    with pytest.warns(UserWarning, match="mcp/other.json is not read"):
        assert [each.name for each in library.read_catalog("mcp").tools] == ["get_order"]


def test_links_within_the_repository_and_typed_links_are_followed(toolcat):
    link("agent/shop.json", write("servers/shop.json", [ORDER]))
    link("typed.json", write("../private.json", [SECRET]))
    assert tool_ids(toolcat, "agent") == ["get_order"]
    assert tool_ids(toolcat, "typed.json") == ["secret"]
    assert toolcat("tokens", "typed.json").err == ""


def test_nothing_is_read_from_gits_own_folder(toolcat):
    write(".git/schema.json", {"type": "string", "description": "Private words."})
    parameter = {"name": "q", "in": "query", "schema": {"$ref": ".git/schema.json"}}
    write("api.json", {"openapi": "3.1.0", "paths": {"/a": {"get": {"parameters": [parameter]}}}})
    result = toolcat("slim", "api.json")
    assert "Private words" not in result.out
    assert "leads out" in result.err


@pytest.mark.parametrize("path", ["../shared/*.json", "../shared/shop.json", "../shared", "linked.json"])
def test_a_configured_path_outside_is_read_with_one_notice(toolcat, path):
    link("linked.json", write("../shared/shop.json", [ORDER]))
    write_text("toolcat.toml", f'catalogs.a.paths = ["{path}"]')
    assert tool_ids(toolcat) == ["get_order"]
    assert toolcat("check").err.count("outside this repository") == 1


def test_a_configured_pipe_is_refused(toolcat):
    os.mkfifo("tools.json")
    write_text("toolcat.toml", 'catalogs.a.paths = ["tools.json"]')
    result = toolcat("check")
    assert result.status == 2
    assert "not a regular file" in result.err


def test_a_configuration_that_links_out_is_read_with_a_notice(toolcat):
    write("shop.json", [ORDER])
    link("toolcat.toml", write_text("../team.toml", 'fail-on = "error"'))
    assert "reading toolcat.toml, which is outside this repository" in toolcat("check").err
