import pytest

from support import catalog_of, tool
from toolcat.index.lines import joined, line_pieces


def lines_of(tools):
    return {each.name: joined(pieces) for each, pieces in line_pieces(catalog_of(tools)).items()}


@pytest.mark.parametrize(
    ("name", "description", "line"),
    [
        ("get_order", "Retrieves a specific order.", ""),
        ("get_order", "Get an order. Shows lines, taxes and payment state.", "Shows lines, taxes and payment state."),
        ("prune", "Cut dead branches. Pass depth (integer, optional) in centimeters.", "Cut dead branches."),
        ("prune", "Cut dead branches.\n\nArgs:\n    depth: Use when unsure.", "Cut dead branches."),
        (
            "prune",
            "Cut dead branches. It is slow. Use when a tree is ill.",
            "Cut dead branches. Use when a tree is ill.",
        ),
        ("prune", "<p>Cut **dead** [branches](https://example.com) <code>now</code>.</p>", "Cut dead branches now."),
        ("prune", "This tool allows you to cut dead branches.", "Cut dead branches."),
        ("prune", "🛡️ Guardrails:\n  1. Ask first.\n\n🎯 Purpose:\n  1. Cuts dead branches.", "Cuts dead branches."),
        ("prune", "Cuts dead branches, such as:\n- thin ones\n- low ones", "Cuts dead branches"),
        ("prune", "Cut\u202e dead\x1b[2J branches.<script>alert(1)</script>", "Cut dead branches."),
        ("prune", "TODO", ""),
        ("prune", "Extract every <table> and <form> element.", "Extract every `<table>` and `<form>` element."),
        ("prune", "Match `src/**/*.py` and `__init__.py` in `docs`.", "Match `src/**/*.py` and `__init__.py` in docs."),
        ("prune", "Keep a List<String> where a<b and c>d.", "Keep a `List<String>` where `a<b` and c>d."),
        ("prune", "Cut *dead* wood.<img src=x onerror=alert(1)>", "Cut dead wood."),
        ("close_loan", "Close a loan. Do not use for lost books.", "Do not use for lost books."),
        ("prune", "剪掉枯枝。当树生病时使用。", "剪掉枯枝。当树生病时使用。"),
        ("prune", "剪掉枯枝。速度很慢。", "剪掉枯枝。"),
        (
            "prune",
            "Cut the dead branches of a fruit tree, which takes a good while and leaves a heap of wood that someone "
            "must then carry to the yard and stack beside the shed before the rain comes.",
            "Cut the dead branches of a fruit tree.",
        ),
    ],
)
def test_line(name, description, line):
    assert lines_of([tool(name, description, depth="How deep")]) == {name: line}


def test_what_the_whole_server_says_is_left_out():
    jobs = ["Water dry beds", "Cut dead branches", "Pick ripe fruit", "Spread old straw", "Sow early peas"]
    tools = [tool(f"job_{n}", f"Acme | {job} in an Acme garden. Use when signed in.") for n, job in enumerate(jobs)]
    assert list(lines_of(tools).values()) == [f"{job}." for job in jobs]


def test_what_separates_siblings_is_kept():
    lines = lines_of(
        [
            tool("get_order_notes", "Get an order's remarks. Only staff can see these."),
            tool("get_order_comments", "Get an order's remarks. Buyers wrote them; get_order_notes has the others."),
        ]
    )
    assert "staff" in lines["get_order_notes"] and "get_order_notes" in lines["get_order_comments"]
