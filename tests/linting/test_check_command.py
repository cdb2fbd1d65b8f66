import json
import shutil
import subprocess
import sys

import pytest

from support import HELPDESK, ROOT, assert_golden, tool, write

CLEAN = [tool("water_bed", "Irrigate a garden bed when its soil has dried out.")]


def test_example_output(toolcat):
    shutil.copy(HELPDESK, "helpdesk.json")
    result = toolcat("check", "helpdesk.json")
    assert result.status == 1
    assert_golden("check.txt", result.out)


def test_json_holds_the_contracts_fields(toolcat):
    tools = [
        tool("update_ticket", "Update a ticket."),
        tool("update_issue", "Update an issue."),
        tool("edit_task", "Edit a task."),
    ]
    document = toolcat("check", "--format", "json", "--select", "confusable-names", write("t.json", tools)).json
    (finding,) = document["findings"]
    assert (document["format_version"], document["tools"]) == (1, 3)
    assert finding["tools"] == ["update_ticket", "update_issue", "edit_task"]
    assert len(finding["pairs"]) == 3
    assert finding["locations"][1] == {
        "path": "t.json",
        "line": 12,
        "column": 15,
        "end_line": 12,
        "end_column": 29,
        "pointer": "/tools/1/name",
    }
    assert finding.keys() >= {"rule", "severity", "message", "help", "fingerprint"}


@pytest.mark.parametrize(
    ("tools", "flags", "status"),
    [
        (CLEAN, [], 0),
        ([tool("bare")], [], 1),
        ([tool("bare")], ["--fail-on", "error"], 0),
        ([tool("bare")], ["--ignore", "summary-missing"], 0),
        ([*CLEAN, 7], ["--fail-on", "error"], 1),
        ([*CLEAN, 7], ["--fail-on", "never"], 0),
    ],
)
def test_exit_status(toolcat, tools, flags, status):
    assert toolcat("check", *flags, write("t.json", tools)).status == status


@pytest.mark.parametrize("command", ["check", "tokens", "groups", "index"])
@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('{"tools": [\n  {"name": }]}', "t.json:2:12: invalid JSON"),
        ("", "t.json:1:1: the file is empty"),
        ('{"tools": []}', "t.json:1:1: no tools found"),
        ('{"name": "a-package", "description": "Not a tool", "version": "1.0"}', "t.json:1:1: no tools found"),
    ],
)
def test_bad_input_is_one_line_and_status_2(toolcat, tmp_path, command, text, error):
    (tmp_path / "t.json").write_text(text)
    status, out, err = toolcat(command, "t.json")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(f"error: {error}")


def test_other_files_are_checked_when_one_is_unreadable(toolcat):
    status, out, err = toolcat("check", write("t.json", [tool("bare")]), "absent.json")
    assert status == 2 and "summary-missing" in out and "absent.json: cannot read" in err


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["chekc"], "did you mean `check`"), (["rules", "sumary-missing"], "did you mean `summary-missing`")],
)
def test_misspelling_suggests_the_nearest(toolcat, arguments, advice):
    result = toolcat(*arguments)
    assert result.status == 2 and advice in result.err


def test_fingerprints_outlive_reordering_and_moving(toolcat):
    def fingerprints(path):
        return {each["fingerprint"] for each in toolcat("check", "--format", "json", path).json["findings"]}

    tools = json.loads(HELPDESK.read_text("utf-8"))["tools"]
    assert fingerprints(write("a.json", tools)) == fingerprints(write("moved/b.json", tools[::-1]))


def test_shared_fault_prints_once_and_lists_each_member(toolcat):
    path = write("t.json", [tool(name) for name in ("ant", "bee", "cow", "dog", "elk", "fox")])
    out = toolcat("check", "--select", "summary-missing", path).out
    assert out.count("summary-missing") == 1 and "6 tools: no description" in out and "and 3 more" in out
    (finding,) = toolcat("check", "--select", "summary-missing", "--format", "json", path).json["findings"]
    assert len(finding["tools"]) == len(finding["locations"]) == 6


@pytest.mark.parametrize("command", ["check", "tokens", "groups", "index", "check --format=json"])
def test_tool_text_stays_text(toolcat, command):
    hostile = "::error::x\x1b[2J\x9b\u202e##[group]\n::add-mask::y"
    out = toolcat(*command.split(), write("t.json", [tool(hostile, f"Takes a (string, required) {hostile}")])).out
    assert "error" in out
    assert not set(out) & set("\x1b\x9b\u202e") and "##[" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


def test_standard_input_in_a_real_process():
    command = [sys.executable, "-m", "toolcat", "check", "-"]
    done = subprocess.run(command, input=json.dumps([tool("bare")]), capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 1 and done.stdout.startswith("<stdin>:1:34: warning[summary-missing]")


def test_number_beyond_a_float_stays_json(toolcat, tmp_path):
    (tmp_path / "t.json").write_text('{"name": "Infinity", "inputSchema": {"type": "object", "maximum": 1e999}}')
    out = toolcat("index", "--format", "json", "-o", "-", "t.json").out
    assert '"maximum": 1e999' in out and '"name": "Infinity"' in out
