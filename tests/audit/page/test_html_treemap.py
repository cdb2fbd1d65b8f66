"""The treemap: its layout, and the rows that its tiles open."""

import re
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from page.conftest import PHONE, names
from toolcat.audit.html.treemap import squarify

FULL = "[...document.querySelectorAll('#tools td.full')].map(cell => Number(cell.textContent.replaceAll(',', '')))"
# A real click cannot reach a frame that its tiles cover, and one round trip for all is much quicker.
CLICK_ALL = f"""selector => [...document.querySelectorAll(selector)].map(link => {{
  link.click();
  const rows = [...document.querySelectorAll('#tools tbody tr')];
  const cells = part => rows.map(row => row.querySelector(part)?.textContent);
  return {{title: link.title, isLeaf: link.matches('.tile'), ids: rows.map(row => row.id), full: {FULL},
           names: cells('.name code'), groups: cells('.group'), servers: cells('.server')}};
}})"""
FOCUSED = "document.activeElement.dataset.tile"


def assert_opens_what_it_counts(click):
    name, tools, tokens = re.fullmatch(r"(.+):(?: (\d+) tools?,)? ([\d,]+) tokens, .+", click["title"]).groups()
    assert sum(click["full"]) == int(tokens.replace(",", "")), name
    assert len(click["ids"]) == int(tools or len(click["ids"])), name
    if merged := re.fullmatch(r"(\d+) smaller (\w+)", name):
        assert len(set(click["ids" if merged[2] == "tools" else merged[2]])) == int(merged[1]), name
    elif tools:
        assert {name} in (set(click["groups"]), set(click["servers"]))
    else:
        assert click["names"] == [name]


@pytest.mark.parametrize("name", ["example", "several"])
def test_every_tile_opens_the_rows_that_it_counts(show, request, name):
    audit = request.getfixturevalue(name)
    clicks = show(audit).evaluate(CLICK_ALL, ".treemap a")
    for click in clicks:
        assert_opens_what_it_counts(click)
    opened = [row for click in clicks if click["isLeaf"] for row in click["ids"]]
    assert sorted(opened) == sorted(f"t{number}" for number in range(len(audit.json["tools"])))
    if name == "several":
        merged = {found[1] for click in clicks if (found := re.search(r"smaller (\w+)", click["title"]))}
        assert merged == {"tools", "groups", "servers"}


def test_the_mouse_opens_a_tool_or_a_frame(show, example):
    page = show(example)
    page.click(".tile[title^='lock_ticket:']")
    assert names(page) == ["lock_ticket"] and page.is_visible(".why")
    label = page.locator(".frame > a b").first
    group = label.text_content()
    label.click()
    assert sorted(names(page)) == sorted(each["id"] for each in example.json["tools"] if each["group"] == group)


def test_the_keyboard_reaches_every_tile(show, several):
    page = show(several)
    page.locator("#actions :is(button, summary):visible").last.focus()
    page.keyboard.press("Tab")

    def moved(key):
        before = page.evaluate(FOCUSED)
        page.keyboard.press(key)
        return page.evaluate(FOCUSED) != before

    def walk():
        while True:
            yield page.evaluate(FOCUSED)
            if moved("ArrowDown"):
                yield from walk()
                assert moved("ArrowUp")
            if not moved("ArrowRight"):
                return

    assert list(walk()) == page.eval_on_selector_all(".treemap a", "links => links.map(link => link.dataset.tile)")
    assert page.inner_text("#readout") == page.evaluate("document.activeElement.title")
    page.keyboard.press("Tab")
    assert not page.evaluate("document.activeElement.matches('.treemap a')")


def test_enter_opens_a_tile_and_back_returns_to_it(show, example):
    page = show(example)
    page.press(".treemap [tabindex='0']", "ArrowDown")
    tile, title = page.evaluate(FOCUSED), page.evaluate("document.activeElement.title")
    page.keyboard.press("Enter")
    assert title.startswith(page.inner_text("summary:focus") + ":")
    page.go_back()
    assert page.evaluate(FOCUSED) == tile


def test_a_phone_gets_ranked_lists(show, several):
    page = show(several, viewport=PHONE)
    assert not page.is_visible(".treemap")
    clicks = page.evaluate(CLICK_ALL, ".ranks [data-tile]")
    assert [click["title"].partition(":")[0] for click in clicks] == ["depot", "clinic", "2 smaller servers"]
    for click in clicks:
        assert_opens_what_it_counts(click)
    listed = page.locator(".ranks code:visible")
    assert listed.all_inner_texts() == [each["id"] for each in several.json["tools"][:6]]
    listed.nth(1).click()
    assert names(page) == [several.json["tools"][1]["id"]] and page.is_visible(".why")


@given(st.lists(st.integers(1, 100_000), min_size=1, max_size=30))
def test_tiles_are_proportional_and_do_not_overlap(sizes):
    boxes = list(squarify(sizes, 1000, 400))
    assert [box.width * box.height for box in boxes] == pytest.approx([400_000 * size / sum(sizes) for size in sizes])
    assert all(box.left + box.width < 1000.01 and box.top + box.height < 400.01 for box in boxes)
    for a, b in combinations(boxes, 2):
        across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
        down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
        assert min(across, down) < 1e-6
