"""The edits to one tool: its opening, its hidden parameters and its mentions of renamed tools."""

import pytest

from support import catalog_of, tool
from toolcat.curate.applying import curate
from toolcat.curate.settings import read_curation
from toolcat.english.summary import summary_of
from toolcat.errors import InputError
from toolcat.model import Location

TEXT = {"type": "string"}


def first_curated(document, **entries):
    curation = read_curation({"tools": entries}, lambda keys: Location("toolcat.toml", keys))
    return curate(catalog_of(document), curation).tools[0]


def hidden(schema, *names):
    return first_curated([{"name": "t", "inputSchema": schema}], t={"hide": names}).input_schema


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "New."),
        ("One. Two.", "New."),
        ("One thing\n  wrapped. Two things. Three.\n\nMore.", "New.\n\nThree.\n\nMore."),
        ("<p>One.</p>\n\n<p>More.</p>", "New.\n\n<p>More.</p>"),
        ("Args:\n  a: A thing.", "New.\n\nArgs:\n  a: A thing."),
    ],
)
def test_a_summary_replaces_the_opening(before, after):
    edited = first_curated([tool("t", before)], t={"summary": "New."})
    assert (edited.description, summary_of(edited)) == (after, "New.")


@pytest.mark.parametrize(
    ("edit", "summary", "description"),
    [
        ({"summary": "New."}, "New.", "New.\n\nDetails stay."),
        ({"description": "All new."}, "All new.", "All new."),
        ({"summary": "New.", "description": "Rest."}, "New.", "New.\n\nRest."),
    ],
)
def test_an_operations_stated_summary_is_replaced(edit, summary, description):
    operation = {"operationId": "t", "summary": "Old", "description": "Details stay."}
    edited = first_curated({"openapi": "3.1.0", "paths": {"/t": {"get": operation}}}, t=edit)
    assert (summary_of(edited), edited.description, edited.route) == (summary, description, "GET /t")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Do.\n\nArgs:\n  a: One.\n  b: Two\n    more.\n  c: Three.", "Do.\n\nArgs:\n  a: One.\n  c: Three."),
        ("Do.\n\nArgs:\n  a: One.\n  b: Two.\n\nReturns: it.", "Do.\n\nArgs:\n  a: One.\n\nReturns: it."),
        ("Do.\n\nArgs:\n  b: Two.\n\nReturns: it.", "Do.\n\nReturns: it."),
        ("Do.\n\nWhat to send:\n- a: One.\n- b: Two.", "Do.\n\nWhat to send:\n- a: One."),
        ("Do. Args: b (str), a (int).", "Do. Args: a (int)."),
        ("Do.\n:param b: Two.\n:type b: str\n:param a: One.", "Do.\n:param a: One."),
    ],
)
def test_hiding_removes_the_parameters_entry(before, after):
    assert first_curated([tool("t", before, a="", b="", c="")], t={"hide": ["b"]}).description == after


def test_hiding_removes_definitions_that_are_left_unused():
    properties = {"a": {"$ref": "#/$defs/A"}, "b": {"$ref": "#/$defs/B"}}
    schema = {"properties": properties, "$defs": {"A": TEXT, "B": {"items": {"$ref": "#/$defs/C"}}, "C": TEXT}}
    assert hidden(schema, "b") == {"properties": {"a": properties["a"]}, "$defs": {"A": TEXT}}
    assert list(schema["properties"]) == ["a", "b"]


def test_a_reference_into_a_hidden_parameter_still_leads_somewhere():
    schema = {"properties": {"a": {"items": TEXT}, "b": {"$ref": "#/properties/a/items"}}}
    assert hidden(schema, "a") == {"properties": {"b": {"$ref": "#/$defs/a/items"}}, "$defs": {"a": {"items": TEXT}}}


def test_one_alternative_may_be_hidden_and_not_all():
    schema = {"properties": {"a": TEXT, "b": TEXT}, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]}
    assert hidden(schema, "a") == {"properties": {"b": TEXT}, "anyOf": [{"required": ["b"]}]}
    with pytest.raises(InputError, match="`b` cannot be hidden too"):
        hidden(schema, "a", "b")


@pytest.mark.parametrize("rule", [{"allOf": [{"required": ["a"]}]}, {"dependentRequired": {"b": ["a"]}}])
def test_a_parameter_that_is_required_in_any_way_stays(rule):
    with pytest.raises(InputError, match="`a` cannot be hidden"):
        hidden({"properties": {"a": TEXT, "b": TEXT}, **rule}, "a")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Call get_job first, then get_job.", "Call read_job first, then read_job."),
        ("See `search`, the search tool, or search().", "See `find`, the find tool, or find()."),
        ("Use 'search' or get_job/t.", "Use 'find' or read_job/t."),
        ("Not get_jobs, forget_job, get_job_log, get_job-2, get_job.py or https://example.com/get_job.", None),
        ("A search tool. Search, or search for a job. The `search` parameter.", None),
    ],
)
def test_mentions(before, after):
    tools = [tool("t", before, a=before), tool("get_job", "Get."), tool("search", "Search.")]
    edited = first_curated(tools, get_job={"name": "read_job"}, search={"name": "find"})
    assert edited.description == edited.parameters["a"]["description"] == (after or before)
    assert (edited.original is None) == (after is None)


def test_a_parameter_with_a_tools_name_is_no_mention():
    tools = [tool("t", "Filters by `search`.", search=""), tool("search", "Search.")]
    assert first_curated(tools, search={"name": "find"}).original is None
