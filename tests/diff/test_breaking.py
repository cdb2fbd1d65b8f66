"""Which changes to a tool break its callers."""

from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from support import catalog_of, tool, write
from toolcat.diff.breaking import breaking_changes
from toolcat.diff.comparison import compare
from toolcat.linting.settings import LintSettings
from toolcat.tokens.tokenizer import Tokenizer

STRING, INTEGER, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def array(items, **keywords):
    return {"type": "array", "items": items, **keywords}


def any_of(*schemas):
    return {"anyOf": list(schemas)}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def tool_with(schema, *unknown):
    (read,) = catalog_of([tool("get_hive")]).tools
    return replace(read, definition={"name": "get_hive", "inputSchema": schema}, unknown=frozenset(unknown))


def messages(old, new):
    return [each.message for each in breaking_changes(tool_with(old), tool_with(new))]


def of_parameter(old, new):
    return messages(record(x=old), record(x=new))


CAT, DOG = record("kind", kind={"const": "cat"}, lives=INTEGER), record("kind", kind={"const": "dog"}, breed=STRING)
NARROWINGS = [
    ({"type": ["string", "null"]}, STRING, "`x` no longer accepts null"),
    (any_of(STRING, NULL), STRING, "`x` no longer accepts null"),
    (STRING | {"nullable": True}, STRING, "`x` no longer accepts null"),
    ({"oneOf": [STRING, INTEGER]}, INTEGER, "`x` no longer accepts string"),
    (NUMBER, INTEGER, "`x` no longer accepts fractions"),
    ({}, STRING, "`x` no longer accepts number, boolean, array, object or null"),
    (STRING, False, "`x` no longer accepts string"),
    ({"enum": ["a", "b"]}, {"enum": ["a"]}, '`x` no longer accepts `"b"`'),
    ({"enum": [1, True]}, {"const": 1}, "`x` no longer accepts `true`"),
    ({"type": "boolean"}, {"const": True}, "`x` no longer accepts `false`"),
    (STRING, STRING | {"enum": ["a", "b"]}, '`x` now accepts only `"a"` or `"b"`'),
    (INTEGER | {"minimum": 1, "maximum": 3}, {"enum": [1, 3]}, "`x` now accepts only `1` or `3`"),
    (INTEGER | {"maximum": 100}, INTEGER | {"maximum": 50}, "`x` now has a maximum of 50, not 100"),
    (NUMBER | {"minimum": 0}, NUMBER | {"exclusiveMinimum": 0}, "`x` now has a minimum of 0 (exclusive), not 0"),
    (STRING, STRING | {"maxLength": 9}, "`x` now has a maxLength of 9"),
    (array(STRING), array(STRING, minItems=1), "`x` now has a minItems of 1, not 0"),
    (array(NUMBER), array(INTEGER), "`x[]` no longer accepts fractions"),
    ({"type": "array"}, array(any_of(STRING, NUMBER, NULL)), "`x[]` no longer accepts boolean, array or object"),
    (array(NUMBER), array(NUMBER, prefixItems=[INTEGER]), "`x[0]` no longer accepts fractions"),
    (array(record(a=STRING)), array(record("a", a=STRING)), "`x[].a` is now required"),
    (record(a=STRING, b=STRING), record(a=STRING), "`x.b` was removed"),
    (record(a=STRING), record(), "`x.a` was removed"),
    (any_of(record(a=NUMBER), NULL), any_of(NULL, record(a=INTEGER)), "`x.a` no longer accepts fractions"),
    (any_of(CAT, DOG), any_of(CAT, DOG | {"required": ["kind", "breed"]}), "`x.breed` is now required"),
    (record(a=STRING), {"allOf": [record(a=STRING), {"required": ["a"]}]}, "`x.a` is now required"),
    ({"additionalProperties": NUMBER}, {"additionalProperties": INTEGER}, "`x.*` no longer accepts fractions"),
]
RESPELLINGS = [
    ({"type": ["string", "null"]}, any_of(NULL, STRING)),
    (STRING | {"nullable": True}, {"oneOf": [STRING, NULL]}),
    ({"const": "a"}, STRING | {"enum": ["a"]}),
    ({"enum": ["a", "b", None]}, any_of({"const": "b"}, {"const": "a"}, NULL)),
    ({"enum": [1, 2]}, INTEGER | {"enum": [2.0, 1.0]}),
    ({"enum": [1, 2, 3]}, INTEGER | {"minimum": 1, "maximum": 3}),
    ({"type": "boolean"}, {"enum": [False, True]}),
    (NUMBER, any_of(INTEGER, NUMBER)),
    (INTEGER, NUMBER | {"multipleOf": 1}),
    (INTEGER, INTEGER | {"minimum": -(2**53) + 1, "maximum": 2**53 - 1}),
    (INTEGER | {"exclusiveMinimum": 0}, INTEGER | {"minimum": 1}),
    (NUMBER | {"exclusiveMaximum": 1}, NUMBER | {"maximum": 1, "exclusiveMaximum": True}),
    (NUMBER, any_of(NUMBER | {"maximum": 5}, NUMBER | {"minimum": 5})),
    (STRING, STRING | {"minLength": 0, "maximum": 3, "title": "X"}),
    (STRING, any_of({"not": {}}, {"allOf": [STRING]})),
    (STRING | {"pattern": "^(a|b)$"}, {"enum": ["a", "b"]}),
    ({"type": ["string", "null"], "not": NULL}, STRING),
    ({"properties": {"a": STRING}}, record(a=STRING)),
    (record("a", a=STRING, b=STRING), {"allOf": [record("a", a=STRING), record(b=STRING)]}),
    (record("k", k={"enum": ["a", "b"]}), any_of(record("k", k={"const": "a"}), record("k", k={"const": "b"}))),
    (any_of(CAT, DOG), {"oneOf": [DOG, CAT]}),
    (array([STRING], additionalItems=False), array(False, prefixItems=[STRING])),
    (array(STRING, maxItems=1), {"type": "array", "prefixItems": [STRING], "maxItems": 1}),
]


@pytest.mark.parametrize(("wide", "narrow", "message"), NARROWINGS)
def test_narrowing_breaks_and_widening_does_not(wide, narrow, message):
    assert of_parameter(wide, narrow) == [message]
    assert of_parameter(narrow, wide) == []


@pytest.mark.parametrize(("first", "second"), RESPELLINGS)
def test_a_respelling_breaks_nothing(first, second):
    assert of_parameter(first, second) == of_parameter(second, first) == []


@pytest.mark.parametrize("wider", [{}, True, {"type": "object"}, {"type": "object", "additionalProperties": STRING}])
def test_a_record_may_become_free_form(wider):
    assert of_parameter(record("a", a=STRING), wider) == []


def test_a_removed_variant_and_a_last_parameter_are_missed():
    assert '`x.kind` no longer accepts `"dog"`' in of_parameter(any_of(CAT, DOG), CAT)
    assert messages(record(x=STRING), {"type": "object"}) == ["`x` was removed"]


def test_references_are_followed_through_cycles():
    def tree(name, size):
        return record(root=ref(name)) | {"$defs": {name: record(size=size, children=array(ref(name)))}}

    assert messages(tree("Node", NUMBER), tree("Branch", NUMBER)) == []
    assert messages(tree("Node", NUMBER), tree("Branch", INTEGER)) == ["`root.size` no longer accepts fractions"]
    assert messages(record(x=STRING), record(x=ref("A")) | {"$defs": {"A": STRING}}) == []


@pytest.mark.parametrize("target", [ref("A"), ref("Nowhere"), {"$ref": "https://example.com/a.json"}])
def test_a_reference_that_leads_nowhere_gives_no_claim(target):
    unclear = record(x=ref("A")) | {"$defs": {"A": target}}
    assert messages(unclear, record(x=STRING)) == messages(record(x=STRING), unclear) == []


@pytest.mark.parametrize(
    "doubled", [lambda inner: record(a=inner, b=inner), lambda inner: any_of(inner, inner, array(inner))]
)
def test_shared_schemas_are_not_unfolded(doubled):
    def schema(leaf):
        return record(x=ref(0)) | {"$defs": {str(level): doubled(ref(level + 1)) for level in range(40)} | {"40": leaf}}

    assert messages(schema(INTEGER), schema(NUMBER)) == []
    assert messages(schema(NUMBER), schema(INTEGER))[0].endswith("no longer accepts fractions")


@pytest.mark.parametrize(
    ("unknown", "claimed"),
    [
        (("description",), {"a", "b", "c"}),
        (("inputSchema", "properties", "a", "description"), {"a", "b", "c"}),
        (("inputSchema", "properties", "a", "type"), {"b", "c"}),
        (("inputSchema", "properties", "b"), {"a", "c"}),
        (("inputSchema", "required"), {"a", "b"}),
        (("inputSchema", "properties"), {"c"}),
        (("inputSchema",), set()),
    ],
)
def test_an_unknown_part_gives_no_claim(unknown, claimed):
    old, new = record(a=NUMBER, b=STRING, c=STRING), record("c", a=INTEGER, c=STRING)
    for pair in [(tool_with(old, unknown), tool_with(new)), (tool_with(old), tool_with(new, unknown))]:
        assert {each.parameter for each in breaking_changes(*pair)} == claimed


def test_a_tool_of_unknown_name_may_be_the_one_that_is_gone():
    def breaking(old, new):
        return compare([(old, new)], lambda _: LintSettings(), Tokenizer()).breaking

    old, new = catalog_of([tool("get_hive")]), catalog_of([tool("NAME")])
    unnamed = replace(new, tools=(replace(new.tools[0], unknown=frozenset({("name",)})),))
    assert len(breaking(old, new)) == 1
    assert breaking(old, unnamed) == breaking(unnamed, old) == []


SAMPLES = [None, True, False, "", "a", "b", "c", "aa", "aaa", *(half / 2 for half in range(-2, 9))]
scalars = st.recursive(
    st.fixed_dictionaries(
        {},
        optional={
            "type": st.lists(st.sampled_from(["string", "integer", "number", "null"]), min_size=1, unique=True),
            "enum": st.lists(st.sampled_from([None, "a", "b", 1, 2, 1.5]), min_size=1),
            "minimum": st.integers(0, 3),
            "exclusiveMaximum": st.integers(0, 3),
            "maxLength": st.integers(1, 2),
        },
    ),
    lambda inner: st.dictionaries(st.sampled_from(["anyOf", "allOf"]), st.lists(inner, min_size=1, max_size=2)),
    max_leaves=3,
)


@given(scalars, scalars)
@example(NUMBER, INTEGER)
def test_each_claim_has_a_value_that_a_validator_now_refuses(old, new):
    before, after = Draft202012Validator(old), Draft202012Validator(new)
    refused = [value for value in [*SAMPLES, [], {}] if before.is_valid(value) and not after.is_valid(value)]
    assert refused or not of_parameter(old, new)
    assert of_parameter(old, any_of(new, old)) == []


def test_the_flag_fails_the_run_and_every_format_lists_the_changes(toolcat):
    write("old.json", [tool("get_hive", hive="Its id."), tool("list_hives")])
    write("new.json", [tool("get_hive") | {"inputSchema": record("id", id=STRING)}])
    both = ("diff", "old.json", "new.json")
    assert toolcat(*both).status == 0
    result = toolcat(*both, "--fail-on-breaking", "--format", "json")
    assert (result.status, result.err) == (1, "3 changes would break callers.\n")
    assert [(each["tool"], each["kind"], each["parameter"]) for each in result.json["breaking"]] == [
        ("get_hive", "parameter-removed", "hive"),
        ("get_hive", "parameter-required", "id"),
        ("list_hives", "tool-removed", ""),
    ]
    for output_format in ("text", "markdown"):
        assert "`id` is now required" in toolcat(*both, "--format", output_format).out


def test_additions_and_a_dropped_duplicate_pass(toolcat):
    write("old.json", [tool("get_hive", hive="Its id.")] * 2)
    write("new.json", [tool("get_hive", "Get a hive.", hive="The id.", yard="Where."), tool("list_hives")])
    result = toolcat("diff", "old.json", "new.json", "--fail-on-breaking", "--format", "json")
    assert (result.status, result.json["breaking"]) == (0, [])
