"""The HTML report, as a browser shows it."""

import os
import shutil
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from support import HELPDESK, ROOT, tool, write
from toolcat.audit.html.differences import name_differences, summary_differences
from toolcat.audit.html.page import audit_html
from toolcat.audit.html.templating import environment
from toolcat.audit.html.treemap import squarify

EXAMPLE = (HELPDESK, "--usage", ROOT / "examples/helpdesk-usage.jsonl")
HOSTILE = """</script></style></title><img src=x onerror=alert(1)>" onfocus="alert(2)" x='y' &lt; \u202e"""
SPELLED_OUT = HOSTILE.replace("\u202e", "\\u202e")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"width": 375, "height": 700}
NAMES = "#tools tbody td:first-child > code"

MACROS = environment().get_template("macros.html.jinja").module
marked, prose = MACROS.marked, MACROS.prose


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Opens an audit's page. Any request, console message, script error or dialog fails the test."""
    pages, events = [], []

    def open_page(audit, **options):
        path = tmp_path / f"audit{len(pages)}.html"
        path.write_text(audit_html(audit), "utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(happened))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert events == []


@pytest.fixture
def example(toolcat):
    return toolcat("audit", "--format", "json", *EXAMPLE).json


@pytest.fixture
def hostile(toolcat):
    tools = [
        tool(f"get_order{HOSTILE}", f"Get an order {HOSTILE}"),
        tool(f"fetch_order{HOSTILE}", f"Fetch an order {HOSTILE}"),
        tool("get_invoice", f"Get an invoice {HOSTILE}"),
        tool("fetch_invoice", "Fetch an invoice."),
        tool("snooze", f"Takes ticket_id (string, required) and until {HOSTILE}", ticket_id="", until=""),
        tool("w" * 300, "W" * 900, **{HOSTILE: {"type": HOSTILE}}),
    ]
    write("a'&b.json", {"server": HOSTILE, "tools": tools})
    write("other.json", [tool("list_pets", "List the pets.")])
    audit = toolcat("audit", "--format", "json", "a'&b.json", "other.json").json
    for group in audit["groups"]:
        group.update(name=group["name"] + HOSTILE, description=HOSTILE, parent=HOSTILE)
    for each in audit["tools"]:
        each["group"] += HOSTILE
    audit["usage"] = toolcat("audit", "--format", "json", *EXAMPLE).json["usage"]
    audit["usage"].update(
        never_used=[HOSTILE],
        unknown=[{"name": HOSTILE, "calls": 1}],
        loops=[{"tool": HOSTILE, "runs": 2, "longest": 9}],
    )
    return audit


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => { each.open = true })")


def test_the_command_writes_the_same_page_each_time(toolcat, example, tmp_path):
    assert toolcat("audit", "-o", "audit.html", *EXAMPLE).status == 0
    assert (tmp_path / "audit.html").read_text("utf-8") == audit_html(example)


def test_everything_reads_without_a_script(show, example):
    page = show(example, java_script_enabled=False)
    assert f"{example['totals']['full']:,}" in page.inner_text(".figures")
    assert page.locator(f"{NAMES}:visible").count() == len(example["tools"])
    assert page.locator("#actions article").count() == len(example["actions"])
    assert example["recommendation"]["title"] in page.inner_text(".estimates .chosen")
    assert page.text_content(".index pre") == example["index"]["text"]
    assert not page.is_visible("#filter")


def test_differences_and_clauses_are_marked(show, example):
    page = show(example)
    pair = page.locator(".cluster", has_text="fetch_order")
    assert sorted(pair.locator("code mark").all_inner_texts()) == ["fetch", "get"]
    assert any(clause.startswith("Takes ticket_id") for clause in page.locator("#clauses mark").all_inner_texts())


def test_hostile_text_stays_text(show, hostile):
    page = show(hostile)
    assert page.locator("img, [onerror], [onfocus], [x]").count() == 0
    assert page.locator("script").count() == page.locator("style").count() == 1
    assert "\u202e" not in page.content()
    assert SPELLED_OUT in page.title()
    for anchor in ("tokens", "usage", "confusable", "findings", "groups", "tools"):
        assert SPELLED_OUT in page.text_content(f"#{anchor}"), anchor
    page.select_option("#server", SPELLED_OUT)
    assert page.locator(NAMES).count() == 6


def test_a_command_is_copied_exactly(show, hostile):
    commands = [action["command"] for action in hostile["actions"]]
    assert commands and show(hostile).locator(".command code").all_text_contents() == commands


def test_the_policy_refuses_any_other_script(browser, example):
    with browser.new_page() as page:
        page.set_content(audit_html(example).replace("<main>", "<main><script>window.ran = true</script>"))
        assert page.evaluate("[window.ran, document.documentElement.className]") == [None, "js"]


def test_the_table_sorts_from_the_keyboard(show, example):
    page = show(example)
    page.press("#show-more", "Enter")
    page.press("#tools th:first-child button", "Enter")
    names = page.locator(NAMES).all_inner_texts()
    assert names[0] == min(each["id"] for each in example["tools"])
    page.keyboard.press("Enter")
    assert page.locator(NAMES).all_inner_texts() == names[::-1]
    page.press("#tools th:last-child button", "Space")
    shown = page.locator("#tools td:last-child").all_inner_texts()
    assert shown == [f"{full:,}" for full in sorted((each["full"] for each in example["tools"]), reverse=True)]
    assert page.inner_text("[aria-sort=descending]") == "Full"


def test_the_table_filters(show, example):
    page = show(example)
    page.fill("#filter", "LOCK_ ticket")
    assert sorted(page.locator(NAMES).all_inner_texts()) == ["lock_ticket", "unlock_ticket"]
    page.check("#flagged")
    assert page.inner_text("#matches") == "No tool matches."
    page.fill("#filter", "invalid-schema")
    assert page.locator(NAMES).all_inner_texts() == ["grant_store_credit"]


def test_the_treemap_leads_to_the_table(show, example):
    page = show(example)
    page.click(".tile[title^='lock_ticket:']")
    assert page.locator(NAMES).all_inner_texts() == ["lock_ticket"]
    page.locator(".frame > span").first.click()
    group = next(each for each in example["groups"] if each["name"] == page.input_value("#group"))
    assert sorted(page.locator(NAMES).all_inner_texts()) == sorted(group["tools"])


@pytest.mark.parametrize("audit", ["example", "hostile"])
def test_a_phone_needs_no_sideways_scrolling(show, request, audit):
    page = show(request.getfixturevalue(audit), viewport=PHONE)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_print_is_light_and_whole(show, example):
    page = show(example, color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(15, 18, 24)"
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.locator(NAMES).count() == len(example["tools"])
    assert page.evaluate("document.querySelector('.index pre').checkVisibility()")


def test_a_huge_catalog_draws_little_and_finds_any_tool(show, example):
    example["tools"] += [example["tools"][-1] | {"id": f"extra_{number}"} for number in range(8000)]
    example["totals"]["full"] = sum(each["full"] for each in example["tools"])
    page = show(example)
    assert page.locator(".tile").count() < 100
    assert page.locator(NAMES).count() == 25
    page.fill("#filter", "extra_7999")
    assert page.locator(NAMES).all_inner_texts() == ["extra_7999"]


def test_one_clean_tool_has_no_empty_sections(toolcat, show):
    write("tools.json", [tool("get_forecast", "Look up tomorrow's weather. Use it when planning a trip.")])
    page = show(toolcat("audit", "--format", "json", "tools.json").json)
    assert page.locator("nav a").all_inner_texts() == ["Do first", "Tokens", "Strategies", "Groups", "Tools"]


@given(st.lists(st.integers(1, 100_000), min_size=1, max_size=30))
def test_tiles_are_proportional_and_do_not_overlap(sizes):
    boxes = list(squarify(sizes, 1000, 400))
    assert [box.width * box.height for box in boxes] == pytest.approx([400_000 * size / sum(sizes) for size in sizes])
    assert all(box.left + box.width < 1000.01 and box.top + box.height < 400.01 for box in boxes)
    for a, b in combinations(boxes, 2):
        across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
        down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
        assert min(across, down) < 1e-6


def test_a_text_is_compared_with_its_nearest_neighbour():
    assert marked("updateTicket", name_differences("updateTicket", ["edit_task", "update_issue"])) == (
        "update<mark>Ticket</mark>"
    )
    summary = "List the orders placed by a customer."
    assert marked(summary, summary_differences(summary, ["List an order."])) == (
        "List the orders <mark>placed by a customer</mark>."
    )


def test_stray_backticks_and_overlapping_spans_lose_no_text():
    assert prose("`a<` and ` b") == "<code>a&lt;</code> and ` b"
    assert marked("a<cd", [[1, 3], [0, 2]]) == "<mark>a&lt;</mark><mark>c</mark>d"
