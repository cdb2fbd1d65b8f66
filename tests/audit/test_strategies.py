import pytest

from toolcat.audit.strategies import Assumptions, Measured, estimate_strategies, recommend


def catalog(tools, **more):
    """The article's tools: 20 tokens as a summary and 100 in full."""
    return Measured(tools, 20 * tools, 100 * tools, **more)


def estimates(measured, **assumed):
    return {each.strategy: each for each in estimate_strategies(measured, Assumptions(**assumed))}


def test_published_figures():
    fifty, five_hundred = estimates(catalog(50)), estimates(catalog(500))
    assert (fifty["load-all"].context, five_hundred["load-all"].context) == (6000, 51000)
    assert (fifty["directory"].context, five_hundred["directory"].context) == (2080, 11080)
    assert round(fifty["directory"].discovery_error, 2) == 0.22
    assert round(1 / (1 - five_hundred["directory"].discovery_error), 1) == 1.5
    assert (fifty["load-all"].choice_error, round(fifty["directory"].choice_error, 2)) == (0.9, 0.08)
    assert round(fifty["directory"].turns, 1) == 8.2


def test_published_tiers_example():
    measured = Measured(50, 1000, 10_000, hot_tools=5, hot_full=1000)
    assert estimates(measured, base_prompt=0, results=7)["hot-and-search"].context == 2400


def test_caching_bills_the_stable_prefix_at_a_tenth_after_the_first_turn():
    load_all = estimates(catalog(50))["load-all"]
    assert (load_all.turns, load_all.cost, load_all.cached_cost) == pytest.approx((15, 270, 18 * (1 + 1.4)))


def test_search_uses_measured_misses_and_use():
    measured = catalog(
        50, search_prompt=200, hot_tools=2, hot_full=200, hot_share=0.6, search_miss=0.2, semantic_miss=0
    )
    found = estimates(measured)
    assert found["search"].context == 1000 + 200 + 500
    assert found["search"].turns == pytest.approx(1 + 10 / 0.8 + 10 * 0.16)
    assert found["semantic-search"].turns == pytest.approx(1 + 10 + 10 * 0.16)
    assert found["hot-and-search"].turns == pytest.approx(1 + 3 + 4 / 0.8 + 10 * 0.2)
    assert "hot-and-search" not in estimates(catalog(50))


@pytest.mark.parametrize(
    ("measured", "strategy"),
    [
        (catalog(1), "load-all"),
        (catalog(29), "load-all"),
        (catalog(30), "directory"),
        (catalog(200), "directory"),
        (catalog(201), "search"),
        (catalog(300, search_miss=0.3, semantic_miss=0.1), "semantic-search"),
        (catalog(50, hot_tools=3, hot_share=0.7), "hot-and-search"),
    ],
)
def test_recommendation(measured, strategy):
    assert recommend(measured).strategy == strategy
    assert strategy in estimates(measured)
