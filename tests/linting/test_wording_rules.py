"""A team's own wording rules."""

import json

import pytest

from support import ROOT, tool, write


@pytest.fixture
def check(toolcat, tmp_path):
    def run(tools, **options):
        (tmp_path / "rules").mkdir(exist_ok=True)
        rule = {"id": "mine", "check": "wording", "message": "{parameter}<{match}>", "options": options}
        (tmp_path / "rules/mine.yaml").write_text(json.dumps(rule))
        return toolcat("check", "--rules", "rules", "--select", "mine", "--format", "json", write("t.json", tools))

    return run


def messages(result):
    return [finding["message"] for finding in result.json["findings"]]


def test_an_excerpt_is_cut_between_words(toolcat):
    path = write("t.json", [tool("shut", f"Close {'overdue ' * 12}cases {'immediately ' * 9}today.")])
    result = toolcat("check", "--rules", ROOT / "examples/rules", "--select", "say-ticket", path)
    assert "│ …overdue overdue" in result.out
    assert "immediately…\n" in result.out


def test_documented_example_finds_its_words(toolcat):
    path = write("t.json", [tool("shut", "Close a Case."), tool("pack", "Pack a suitcase.")])
    result = toolcat("check", "--rules", ROOT / "examples/rules", "--select", "say-ticket", "--format", "json", path)
    assert messages(result) == ["`shut`: the summary says “Case”"]
    example = (ROOT / "examples/rules/say-ticket.yaml").read_text("utf-8")
    assert example in (ROOT / "docs/custom-rules.md").read_text("utf-8")


def test_words_of_names_are_whole(check):
    result = check([tool("get_temp_file"), tool("getTempFile"), tool("get_template")], field="name", forbid=["temp"])
    assert sorted(messages(result)) == ["`getTempFile`: <Temp>", "`get_temp_file`: <temp>"]


def test_case_can_count(check):
    tools = [tool("a", "Search Github."), tool("b", "Search GitHub.")]
    assert messages(check(tools, forbid=["Github"], case_sensitive=True)) == ["`a`: <Github>"]


def test_each_parameter_needs_one_required_item(check):
    tools = [tool("a", "", depth="In cm.", width="In 3 steps.", height="How high.", odd=7)]
    result = check(tools, field="parameter-descriptions", require=["cm"], require_patterns=[r"\d"])
    assert messages(result) == [r"`a`: height<`cm` or `\d`>", r"`a`: odd<`cm` or `\d`>"]


def test_other_languages_are_checked_unless_excluded(check):
    tools = [tool("a", "这是强大的工具")]
    assert messages(check(tools, forbid=["强大"])) == ["`a`: <强大>"]
    assert messages(check(tools, forbid=["强大"], english_only=True)) == []


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"field": "sumary", "forbid": ["x"]}, "did you mean `summary`"),
        ({"forbid_patterns": ["(x"]}, "`(x` is not a regular expression"),
        ({"require": [3]}, "each item must be text"),
        ({}, "needs `forbid`"),
    ],
)
def test_faulty_rule_is_explained(check, options, error):
    result = check([tool("a", "Dig.")], **options)
    assert result.status == 2
    assert error in result.err
