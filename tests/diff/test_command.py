import json
from pathlib import Path

import pytest

from support import assert_golden, git, tool, write

DELETE = tool("delete_file", "Delete a file from the disk.", path="The file.")
REMOVE = tool("remove_file", "Remove a file from the disk.", path="The file.")
TIDES = tool("list_tides", "List the tides of a harbor.", harbor="Its name.", day="The date.")
BERTH = tool("book_berth", "Reserve a berth for a boat.", boat="Its name.")


def commit():
    git("init")
    git("add", ".")
    git("commit", "--allow-empty", "-m", "Tools")


def ids(result):
    assert result.status == 0, result.err
    return {status: [each["id"] for each in tools] for status, tools in result.json["tools"].items() if tools}


@pytest.mark.parametrize(("output_format", "golden"), [("text", "diff.txt"), ("markdown", "diff.md")])
def test_report(toolcat, output_format, golden):
    Path("toolcat.toml").write_text('select = ["confusable-names", "undefined-required"]')
    broken = tool("book_berth", "Reserve a berth.", nights="How long.")
    broken["inputSchema"]["required"] = ["boat"]
    write("old.json", [DELETE, TIDES, broken])
    write("new.json", [DELETE, REMOVE, BERTH])
    result = toolcat("diff", "old.json", "new.json", "--format", output_format)
    assert result.status == 0
    assert_golden(golden, result.out)


def test_limits(toolcat):
    write("old.json", [DELETE])
    write("new.json", [DELETE, REMOVE])
    both = ("diff", "old.json", "new.json")
    growth = toolcat(*both, "--format", "json").json["totals"]["change"]["full"]
    limits = {growth: 0, growth - 1: 1, "50%": 1, "150.5%": 0, "lots": 2, "-1": 2}
    assert {limit: toolcat(*both, "--max-growth", limit).status for limit in limits} == limits
    assert toolcat(*both, "--fail-on", "warning").status == 1
    Path("toolcat.toml").write_text('[budgets]\ngrowth = "10%"')
    assert toolcat(*both).status == 1
    assert toolcat("diff", "new.json", "old.json").status == 0


def test_order_format_and_file_names_are_no_change(toolcat):
    write("old/a.json", [DELETE, REMOVE, TIDES])
    write("old/b.json", [TIDES | {"description": "Tides."}, BERTH])
    write("new/z.json", []).write_text(json.dumps([TIDES, REMOVE, DELETE], sort_keys=True))
    write("new/a.json", [BERTH, TIDES | {"description": "Tides."}])
    result = toolcat("diff", "old", "new", "--max-growth", "0", "--fail-on", "note")
    assert (result.status, result.out[:9]) == (0, "No change")


def test_declaring_the_server_leaves_old_findings_old(toolcat):
    write("old.json", [DELETE, REMOVE])
    write("new.json", {"server": "disk", "tools": [DELETE, REMOVE]})
    assert toolcat("diff", "old.json", "new.json").out.startswith("No change")


def test_markdown_fits_a_comment(toolcat):
    write("old.json", [DELETE])
    write("new.json", [tool(f"{number}|{'<界>' * 90}") for number in range(300)])
    out = toolcat("diff", "old.json", "new.json", "--format", "markdown", "--notes").out
    assert len(out.encode()) < 65_536
    assert "more, which" in out


@pytest.mark.parametrize("paths", [(), ("api.json",), (".",)])
def test_against_follows_old_references_from_a_subfolder(toolcat, monkeypatch, paths):
    operation = {"operationId": "list_pets", "summary": "List pets.", "parameters": [{"$ref": "../common/p.json"}]}
    write("spec/api.json", {"openapi": "3.1.0", "paths": {"/pets": {"get": operation}}})
    write("common/p.json", {"name": "kind", "in": "query", "schema": {"type": "string"}})
    commit()
    write("common/p.json", {"name": "kind", "in": "query", "schema": {"type": "integer"}})
    monkeypatch.chdir("spec")
    (changed,) = toolcat("diff", "--against", "HEAD", *paths, "--format", "json").json["tools"]["changed"]
    assert changed["changes"] == ["parameter `kind` changed"]


@pytest.mark.parametrize("how", ["found", "named", "configured"])
def test_against_sees_through_a_rename(toolcat, how):
    def place(name):
        write(name, [DELETE, REMOVE])
        if how == "configured":
            Path("toolcat.toml").write_text(f'[catalogs.disk]\npaths = ["{name}"]')

    place("a.json")
    commit()
    Path("a.json").unlink()
    place("moved/b.json")
    paths = [Path("moved/b.json").resolve()] if how == "named" else []
    assert toolcat("diff", "--against", "HEAD", *paths).out.startswith("No change")


def test_against_absent_and_deleted_catalogs(toolcat):
    write("disk.json", [DELETE])
    commit()
    Path("disk.json").unlink()
    write("harbor.json", [TIDES])
    against = ("diff", "--against", "HEAD", "--format", "json")
    assert ids(toolcat(*against)) == {"added": ["list_tides"], "removed": ["delete_file"]}
    assert ids(toolcat(*against, "harbor.json")) == {"added": ["list_tides"]}
    Path("toolcat.toml").write_text('[catalogs.harbor]\npaths = ["harbor.json"]')
    assert ids(toolcat(*against)) == {"added": ["list_tides"]}


def test_against_runs_no_filter_and_follows_only_inner_links(toolcat, tmp_path, monkeypatch):
    outside = write(tmp_path / "outside.json", [BERTH])
    write("repository/real.json", [DELETE])
    monkeypatch.chdir("repository")
    Path("tools").mkdir()
    Path("tools/in.json").symlink_to("../real.json")
    Path("tools/out.json").symlink_to(outside)
    Path(".gitattributes").write_text("*.json filter=mark")
    commit()
    git("config", "filter.mark.smudge", f"touch '{tmp_path}/ran'; cat")
    result = toolcat("diff", "--against", "HEAD", "tools", "--format", "json")
    assert ids(result) == {} and "tools/out.json" in result.err
    assert result.json["totals"]["old"]["tools"] == result.json["totals"]["new"]["tools"] == 1
    assert not (tmp_path / "ran").exists()


def test_against_errors(toolcat, tmp_path, monkeypatch):
    def failure(*arguments):
        result = toolcat("diff", *arguments)
        assert result.status == 2
        return result.err

    write("t.json", [DELETE])
    assert "OLD and NEW" in failure("t.json")
    assert "needs a git repository" in failure("--against", "HEAD")
    Path("t.json").write_text('{"tools": [')
    commit()
    write("t.json", [DELETE])
    assert "at HEAD: t.json:1" in failure("--against", "HEAD", "t.json")
    assert "not a git ref" in failure("--against=--all")
    assert "no commit `nowhere`" in failure("--against", "nowhere")
    commit()
    git("clone", "--depth", "1", tmp_path.as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert "shallow" in failure("--against", "HEAD~1")
    assert "outside this repository" in failure("--against", "HEAD", "../t.json")
