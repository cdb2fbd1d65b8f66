import subprocess
import sys

import pytest

from support import catalog_of, tool
from toolcat.search.ranking import Searcher

TOOLS = [
    tool("search", "Look through everything."),
    tool("search_issues", "Search issues by keyword."),
    tool("get_me", "Who am I?"),
    tool("delete_directory", "Erases it for good."),
    tool("list_pull_requests", "Lists them."),
    tool("convert", "Changes units.", unit={"enum": ["celsius"]}, rows={"items": {"properties": {"altitude": {}}}}),
    tool("tianqi", "查询天气"),
]


def find(query, tools=TOOLS, limit=5):
    return [found.id for found in Searcher(catalog_of(tools).tools).search(query, limit)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("search", "search"),
        ("SEARCH", "search"),
        ("search issues by keyword with get_me.", "get_me"),
        ("issues by keyword with `search`", "search"),
        ("issues by keyword with the search tool", "search"),
        ("search for issues", "search_issues"),
        ("celsius", "convert"),
        ("altitude", "convert"),
        ("remove a folder", "delete_directory"),
        ("directroy", "delete_directory"),
        ("my PRs", "list_pull_requests"),
        ("明天的天气", "tianqi"),
    ],
)
def test_first_result(query, first):
    assert find(query)[0] == first


NAMED = [
    tool("git_reset", "Unstages all staged changes"),
    tool("git_diff_unstaged", "Shows changes in the working directory that are not yet staged"),
    tool("get_current_oncall_users", "Lists the people of a rota."),
    tool("call_number", "Places a call, and records the call."),
    tool("sign_out", "Ends a session."),
    tool("open_page", "Opens a page of GitHub."),
    tool("get_me", "Who am I?"),
]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("unstaged changes", "git_diff_unstaged"),
        ("who is on call right now", "get_current_oncall_users"),
        ("signout", "sign_out"),
        ("github", "open_page"),
        ("who am I", "get_me"),
    ],
)
def test_a_name_counts_most_whether_joined_or_split(query, first):
    assert find(query, NAMED)[0] == first


def test_a_name_that_the_query_covers_leads_a_longer_one():
    tools = [
        tool("create_issue", "Creates an issue in a project."),
        tool("create_issue_link", "Creates an issue link."),
    ]
    assert find("create an issue", tools)[0] == "create_issue"


def test_a_servers_name_chooses_between_servers():
    tools = [tool(name, "Opens a ticket.") | {"_meta": {"server": at}} for name, at in (("a", "jira"), ("b", "linear"))]
    assert find("open a linear ticket", tools) == ["b", "a"]


@pytest.mark.parametrize("query", ["", "the of", "zebra", "?!"])
def test_no_match_gives_no_result(query):
    assert find(query) == []


def test_an_id_chooses_between_servers():
    tools = [tool("read", "Reads.") | {"_meta": {"server": server}} for server in ("@org/a", "@org/b")]
    assert find("@org/b/read", tools) == ["@org/b/read", "@org/a/read"]
    assert find("zebra @org/b/read, please", [*tools, tool("org_b_read_zebra")])[0] == "@org/b/read"


def test_ties_ignore_the_order_of_the_input():
    tools = [tool(name, "Sends mail.") for name in ("cc", "aa", "bb")]
    assert find("mail", tools, 2) == find("mail", tools[::-1], 2) == ["aa", "bb"]


def test_lines_replace_all_text_but_the_name():
    tools = catalog_of(TOOLS).tools
    searcher = Searcher(tools, {tools[0]: "Finds zebras."})
    assert searcher.search("zebra") == [tools[0]]
    assert searcher.search("celsius units") == []
    assert searcher.search("directory") == [tools[3]]


@pytest.mark.parametrize("odd", [None, 3, "text", [1, None], {"properties": 4, "enum": 1, "anyOf": 2, "items": [3]}])
def test_fields_of_any_type(odd):
    tools = [{"name": "odd_one", "description": odd, "inputSchema": {"properties": {"a": odd}, "items": odd}}]
    assert find("odd", tools) == ["odd_one"]


def test_ranking_imports_nothing_heavy():
    code = "import sys, toolcat.search.ranking; print({'numpy', 'sklearn', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
