"""Which arguments an operation gets, and what is reported where a request cannot be made."""

import pytest

from support import catalog_of, write
from toolcat.readers.openapi import where_named

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def thing(required=(), **properties):
    return {"type": "object", "properties": properties, **({"required": list(required)} if required else {})}


def body(schema):
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def parameter(name, place, schema=TEXT):
    return {"name": name, "in": place, "schema": schema}


def document(operation, path="/a", shared=(), schemas=None, **rest):
    paths = {path: {"parameters": list(shared), "post": {"summary": "Make a thing.", **operation}}}
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas or {}}, **rest}


def one(*arguments, **options):
    catalog = catalog_of(document(*arguments, **options))
    assert catalog.defects == ()
    return catalog.tools[0]


@pytest.mark.parametrize(
    "schema",
    [
        thing(["id", "name"], id={"allOf": [ref("Id")], "description": "The id."}, name=TEXT),
        thing(["id", "name"], id={"allOf": [ref("Id")], "nullable": True}, name=TEXT),
        thing(["id", "name"], id={"anyOf": [ref("Id"), {"type": "null"}]}, name=TEXT),
        thing(["id", "name"], id=ref("Tree"), name=TEXT),
        {"allOf": [thing(["id", "name"], id=TEXT, name=TEXT), {"properties": {"id": {"readOnly": True}}}]},
    ],
)
def test_read_only_properties_are_left_out_however_they_are_marked(schema):
    schemas = {"Id": {**TEXT, "readOnly": True}, "Tree": {**thing(parent=ref("Tree")), "readOnly": True}}
    assert one(body(schema), schemas=schemas).input_schema == thing(["name"], name=TEXT)


@pytest.mark.parametrize("exact", ["application/json", "Application/JSON; charset=utf-8"])
def test_plain_json_beats_its_relatives(exact):
    content = {"application/json-patch+json": {"schema": {"type": "array"}}, exact: {"schema": thing(name=TEXT)}}
    assert one({"requestBody": {"content": content}}).parameters == {"name": TEXT}


@pytest.mark.parametrize(("place", "spelled"), [("header", "x-key"), ("query", "X-Key"), ("cookie", "X-Key")])
def test_an_api_key_is_no_argument_where_its_scheme_applies(place, spelled):
    components = {"securitySchemes": {"key": {"type": "apiKey", "in": place, "name": "X-Key"}}}
    operation = {"parameters": [parameter(spelled, place)]}
    assert one(operation, components=components, security=[{"key": []}]).parameters == {}
    assert spelled in one({**operation, "security": []}, components=components, security=[{"key": []}]).parameters


def test_only_headers_ignore_case():
    shared = [parameter("X-Id", "header"), parameter("Q", "query")]
    own = [parameter("x-id", "header", NUMBER), parameter("q", "query")]
    assert one({"parameters": own}, shared=shared).parameters == {"x-id": NUMBER, "Q": TEXT, "q": TEXT}


def test_references_resolve_against_the_nearest_id():
    inner = thing(b={"$ref": "b"}, c={"$ref": "#/$defs/c"}, d={"$ref": "#mark"}, e=ref("B"))
    definitions = {"c": NUMBER, "d": {"$anchor": "mark", **NUMBER}}
    schemas = {
        "A": {"$id": "https://example.com/schemas/a", **inner, "$defs": definitions},
        "B": {"$id": "https://example.com/schemas/b", **TEXT},
        "Other": {"$id": "https://example.com/other/b", "$anchor": "mark", "type": "boolean"},
    }
    assert one(body(ref("A")), schemas=schemas).parameters == {"b": TEXT, "c": NUMBER, "d": NUMBER, "e": TEXT}


def test_a_reference_in_place_of_properties_is_followed():
    schema = {"type": "object", "properties": ref("Map")}
    assert one(body(schema), schemas={"Map": {"ids": TEXT, "$ref": NUMBER}}).parameters == {"ids": TEXT, "$ref": NUMBER}
    assert list(one(body(schema), schemas={"Map": {"next": schema}}).input_schema["$defs"]) == ["next"]


def test_a_name_points_at_its_parameter_and_a_keyword_at_the_shared_schema():
    operation = {"parameters": [parameter("q", "query", ref("Id"))], **body(thing(owner=ref("Id")))}
    tool = one(operation, schemas={"Id": TEXT})
    assert where_named(tool, "q").pointer == "/paths/~1a/post/parameters/0"
    assert where_named(tool, "owner").pointer.endswith("/schema/properties/owner")
    assert tool.locate("inputSchema", "properties", "q", "type").pointer == "/components/schemas/Id/type"


def pottery(discriminator):
    return {
        "Piece": {**thing(["form"], form=TEXT), "discriminator": discriminator},
        "Teapot": {"allOf": [ref("Piece"), thing(["spout"], spout=NUMBER)]},
        "Crate": {"allOf": [ref("Piece"), thing(holds={"type": "array", "items": ref("Piece")})]},
    }


def test_a_base_has_the_fields_and_tag_values_of_its_subtypes():
    schemas = pottery({"propertyName": "form", "mapping": {"teapot": ref("Teapot")["$ref"], "crate": "Crate"}})
    tool = one(body(ref("Piece")), schemas=schemas)
    assert tool.parameters["form"] == {**TEXT, "enum": ["teapot", "crate"]}
    assert tool.parameters["spout"] == {**NUMBER, "description": "Only when `form` is `teapot`, and then required."}
    assert tool.parameters["holds"]["items"] == {"$ref": "#/$defs/Piece"}
    assert tool.input_schema["required"] == ["form"]
    assert list(one(body(ref("Teapot")), schemas=schemas).parameters) == ["form", "spout"]


def test_without_a_mapping_the_names_of_the_schemas_are_the_values():
    assert one(body(ref("Piece")), schemas=pottery("form")).parameters["form"]["enum"] == ["Piece", "Teapot", "Crate"]


def test_each_branch_of_a_union_gets_its_tag_value():
    union = {"oneOf": [ref("A"), ref("B")], "discriminator": {"propertyName": "kind", "mapping": {"a": "A", "b": "B"}}}
    tool = one(body(union), schemas={"A": thing(kind=TEXT), "B": thing(kind={"const": "b"})})
    assert tool.parameters["body"]["oneOf"] == [thing(kind={**TEXT, "enum": ["a"]}), thing(kind={"const": "b"})]


@pytest.mark.parametrize(
    ("path", "names", "required"),
    [
        ("/a/{id}/{file}.json", ["id", "file"], ["id", "file"]),
        ("/a/{+rest}", ["rest"], ["rest"]),
        ("/a?kind=big&q={q}", ["q"], ["q"]),
        ("/a{?page,size}", ["page", "size"], None),
    ],
)
def test_a_placeholder_with_no_parameter_becomes_an_argument(path, names, required):
    tool = one({}, path)
    assert (list(tool.parameters), tool.input_schema.get("required"), tool.route) == (names, required, f"POST {path}")


def test_misspelled_but_plain_inputs_are_kept():
    assert one({"parameters": [{"name": "n", "in": "query", **NUMBER}]}).parameters == {"n": NUMBER}
    assert one({"requestBody": {"schema": thing(name=TEXT)}}).parameters == {"name": TEXT}
    assert one({"requestBody": {"required": True, "content": {}}}).input_schema == thing(["body"], body={})


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"parameters": [parameter("id", "path")]}, "`/a` has no `{id}`"),
        ({"parameters": [parameter("", "query")]}, "needs a `name`"),
        ({"parameters": [{"name": "q"}]}, "a valid `in`"),
        ({"parameters": [parameter("a", "body"), parameter("b", "body")]}, "`a` was not read"),
        ({"requestBody": {"application/json": {"schema": TEXT}}}, "not under `content`"),
        ({"requestBody": {"content": ["application/json"]}}, "`content` is a list"),
    ],
)
def test_what_cannot_be_sent_is_reported(operation, cause):
    (defect,) = catalog_of(document(operation)).defects
    assert cause in defect.cause


@pytest.mark.parametrize(
    ("operation", "mended"),
    [
        (body(thing(size=ref("Lost"))), NUMBER),
        ({"parameters": [parameter("size", "query", ref("Lost"))]}, NUMBER),
        ({"parameters": [ref("Lost")]}, {**parameter("size", "query"), "required": True}),
        (body({"allOf": [thing(name=TEXT), ref("Lost")]}), thing(["size"], size=NUMBER)),
        (body(ref("Lost")), thing(["size"], size=NUMBER)),
    ],
)
def test_mending_a_reference_is_no_breaking_change(toolcat, operation, mended):
    write("old.json", document(operation))
    write("new.json", document(operation, schemas={"Lost": mended}))
    result = toolcat("diff", "old.json", "new.json", "--fail-on-breaking")
    assert result.status == 0, result.out


def test_a_finding_on_a_name_points_at_the_parameter(toolcat):
    write("api.json", document({"parameters": [parameter("a b[]", "query", ref("Id"))]}, schemas={"Id": TEXT}))
    findings = toolcat("check", "api.json", "--target", "anthropic", "--format", "json").json["findings"]
    (finding,) = [each for each in findings if "a b[]" in each["message"] and each["severity"] == "error"]
    assert finding["locations"][0]["pointer"] == "/paths/~1a/post/parameters/0"
