"""The page on a phone, on paper, and in both colour schemes."""

import pytest

from page.conftest import PHONE, names, unfold

PAPER = {"width": 688, "height": 1000}
"""A4 within the page's margins."""
WITH_TEXT = """[...document.body.querySelectorAll('*')].filter(each =>
  each.checkVisibility() && [...each.childNodes].some(node => node.nodeType === 3 && node.data.trim()))"""
POINTS = f"{WITH_TEXT}.map(each => 0.75 * parseFloat(getComputedStyle(each).fontSize) * each.currentCSSZoom)"
# The ratio of WCAG 2. A canvas turns any spelling of a colour into bytes.
FAINT = f"""() => {{
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', {{willReadFrequently: true}});
  const luminance = colour => {{
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(byte => byte / 255)
      .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }};
  const behind = each => {{
    const colour = getComputedStyle(each).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(each.parentElement) : colour;
  }};
  return {WITH_TEXT}.filter(each => {{
    const ratio = luminance(getComputedStyle(each).color) / luminance(behind(each));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }}).map(each => each.outerHTML);
}}"""


def printed(page):
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")


@pytest.mark.parametrize("name", ["example", "several", "hostile"])
def test_a_phone_needs_no_sideways_scrolling(show, request, name):
    page = show(request.getfixturevalue(name), viewport=PHONE)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize("name", ["example", "several"])
def test_a_phone_shows_the_first_command_at_once(show, request, name):
    box = show(request.getfixturevalue(name), viewport=PHONE).locator("#actions .command").first.bounding_box()
    assert box["y"] + box["height"] <= PHONE["height"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(show, example, scheme):
    page = show(example, color_scheme=scheme)
    page.check("#flagged")
    unfold(page)
    assert page.evaluate(FAINT) == []


def test_print_is_light_whole_and_readable(show, example):
    page = show(example, color_scheme="dark", viewport=PAPER)
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(15, 18, 24)"
    page.click("#t0 summary")
    page.wait_for_function("() => history.state.open.length")
    printed(page)
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert len(names(page)) == len(example.json["tools"])
    assert page.evaluate("document.querySelector('.index pre').checkVisibility()")
    assert page.locator(".why:visible").count() == 1
    assert min(page.evaluate(POINTS)) >= 9
    assert page.evaluate("document.documentElement.scrollWidth") == PAPER["width"]
    assert "Filter" not in page.inner_text("body")


def test_print_names_the_filter(show, example):
    page = show(example, viewport=PAPER)
    page.fill("#filter", "order")
    page.check("#flagged")
    printed(page)
    for anchor in ("#printed-filter", "#matches"):
        assert page.is_visible(anchor)
        assert f"{len(names(page))} of 49 tools" in page.inner_text(anchor)
        assert page.inner_text(anchor).endswith("Filter: “order”, with errors or warnings")
