import pytest

from support import BIKESHARE, HELPDESK


@pytest.mark.parametrize("path", [HELPDESK, BIKESHARE])
def test_each_tool_is_in_one_group_and_on_one_line(toolcat, path):
    names = sorted(row["id"] for row in toolcat("tokens", "--format", "json", path).json["tools"])
    groups = toolcat("groups", "--format", "json", path).json["groups"]
    assert len(groups) > 3
    assert sorted(name for group in groups for name in group["tools"]) == names
    lines = toolcat("index", "-o", "-", path).out.splitlines()
    assert sorted(name for line in lines if (name := line.partition(":")[0]) in names) == names
