"""The manual's links lead somewhere, and what commands say about rules and sizes can be read at face value."""

import json
import re

import pytest

from support import ROOT
from toolcat.linting.rules import built_in_rules

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_long_option_is_shown_whole(toolcat):
    shown = re.search(r"verbs = (.*)", toolcat("rules", "generic-name").out)
    assert json.loads(shown[1]) == list(built_in_rules()["generic-name"].options["verbs"])


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ("description-over-limit", 'description: ""'),
        ("malformed-tool", 'description: ["Signal","closing","time"]'),
        ("too-many-tools", "book_table, cancel_booking, list_menus"),
    ],
)
def test_example_shows_its_fault(toolcat, rule, fault):
    assert fault in toolcat("rules", rule).out


def test_reference_page_spells_out_invisible_characters(toolcat):
    assert "\u200b" not in toolcat("rules", "--format", "markdown").out


def test_native_index_says_what_stays_loaded(toolcat):
    catalog, log = str(ROOT / "examples/helpdesk.json"), str(ROOT / "examples/helpdesk-usage.jsonl")
    costs = {
        tool["id"]: tool["full"] for tool in json.loads(toolcat("tokens", catalog, "--format", "json").out)["tools"]
    }
    loaded = costs["get_ticket"] + costs["reply_to_ticket"] + costs["search_tickets"]
    said = toolcat("index", catalog, "--usage", log, "--format", "anthropic").err
    assert f"With 46 tools deferred, it loads {loaded} of the 7,085" in said


def test_the_readme_shows_real_output(toolcat, monkeypatch):
    monkeypatch.chdir(ROOT)
    finding, fix = re.findall(r"```(?:text|diff)\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[:2]
    assert toolcat("check", "examples/bookshop").out == finding
    assert fix in toolcat("check", "--diff", "examples/bookshop").out
