"""`slim --format openapi`: the kept operations as a standalone document."""

import json
from pathlib import Path

import pytest
import yaml
from openapi_spec_validator import validate

from support import BIKESHARE, HELPDESK, write, write_text
from toolcat import read_catalog

TEXT = {"type": "string"}
INFO = {"title": "Kiln", "version": "1"}
DONE = {"204": {"description": "Done."}}
CURATION = """
[curate]
drop = ["sweep"]
[curate.tools.make_pot]
name = "throw_pot"
summary = "Throw a pot."
hide = ["trace", "glaze"]
"""


def ref(name, section="components/schemas"):
    return {"$ref": f"#/{section}/{name}"}


def thing(**properties):
    return {"type": "object", "properties": properties}


def content(schema):
    return {"content": {"application/json": {"schema": schema}}}


def kiln(version):
    is_swagger = version == "2.0"
    home = "definitions" if is_swagger else "components/schemas"

    def typed(schema):
        return schema if is_swagger else {"schema": schema}

    def sending(schema):
        if is_swagger:
            return {"parameters": [{"name": "pot", "in": "body", "required": True, "schema": schema}]}
        return {"requestBody": {"required": True, **content(schema)}}

    schemas = {
        "Pot": {"allOf": [ref("Ware", home), thing(size={**TEXT, "title": "Size", "description": "<b>Height</b>."})]},
        "Ware": thing(glaze=ref("Glaze", home), clay=ref("Clay", home), code={**TEXT, "enum": ["1e3", "on", "0o7"]}),
        "Glaze": thing(base={**TEXT, "description": "As given to `make_pot`."}),
        "Clay": {**TEXT, "title": "Clay"},
        "Broom": TEXT,
    }
    schemes = {name: {"type": "apiKey", "in": "header", "name": name} for name in ("key", "janitor")}
    shared = [{"name": "trace", "in": "query", **typed(TEXT)}, {"name": "shelf", "in": "query", **typed(TEXT)}]
    make = {"operationId": "make_pot", "summary": "Make one.", "description": "<p>It dries.</p>", "tags": ["pots"]}
    fix = {"description": "Mend a pot from `make_pot`.\n\nArgs:\n    shelf: Where it stands."}
    sweep = {"operationId": "sweep", "tags": ["chores"], "security": [{"janitor": []}], **sending(ref("Broom", home))}
    paths = {
        "/pots": {
            "parameters": shared,
            "post": {**make, **sending(ref("Pot", home)), "responses": DONE},
            "put": {**fix, **sending(ref("Pot", home)), "responses": DONE},
        },
        "/floor": {"post": {**sweep, "responses": DONE}},
    }
    common = {"info": INFO, "security": [{"key": []}], "tags": [{"name": "pots"}, {"name": "chores"}], "paths": paths}
    if is_swagger:
        return {"swagger": version, "host": "kiln.example", **common, home: schemas, "securityDefinitions": schemes}
    components = {"schemas": schemas, "securitySchemes": schemes}
    return {"openapi": version, "servers": [{"url": "https://kiln.example"}], **common, "components": components}


def api(paths, **components):
    return {"openapi": "3.1.0", "info": INFO, "paths": paths, "components": components}


def written(toolcat, source="api.json", output="out.json"):
    """Slims a document, and checks that the result is valid and is read as the slimmed tools."""
    result = toolcat("slim", source, "--format", "openapi", "-o", output)
    assert result.status == 0, result.err
    assert f"{Path(output).stat().st_size:,} bytes" in result.err
    document = yaml.safe_load(Path(output).read_text("utf-8"))
    validate(document)
    expected = [{k: v for k, v in each.items() if k != "_meta"} for each in toolcat("slim", source).json["tools"]]
    Path("toolcat.toml").unlink(missing_ok=True)
    catalog = read_catalog(output)
    assert ([tool.definition for tool in catalog.tools], catalog.defects) == (expected, ())
    return document


@pytest.mark.parametrize("output", ["out.json", "out.yaml"])
@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0", "3.2.0"])
def test_the_output_is_valid_and_is_read_as_the_curated_tools(toolcat, version, output):
    source = kiln(version)
    write("api.json", source)
    write_text("toolcat.toml", CURATION)
    document = written(toolcat, output=output)
    for key in ("swagger", "openapi", "host", "servers", "security"):
        assert document.get(key) == source.get(key)
    assert document["tags"] == [{"name": "pots"}]
    assert [each["name"] for each in document["paths"]["/pots"]["parameters"]] == ["shelf"]
    assert document["paths"]["/pots"]["post"]["summary"] == "Throw a pot."
    text = Path(output).read_text()
    assert not any(gone in text for gone in ("Broom", "janitor", "make_pot", "<p>"))
    assert text.startswith("{") == (output == "out.json")


def test_the_example_survives(toolcat):
    assert written(toolcat, str(BIKESHARE))["paths"]


def test_what_only_a_hidden_property_reached_is_left_out(toolcat):
    post = {"operationId": "a", "requestBody": content(ref("Pot")), "responses": DONE}
    write("api.json", api({"/a": {"post": post}}, schemas={"Pot": thing(glaze=ref("Glaze")), "Glaze": TEXT}))
    write_text("toolcat.toml", '[curate.tools.a]\nhide = ["glaze"]')
    assert "components" not in written(toolcat)


@pytest.mark.parametrize(
    ("name", "hidden", "can_hide"),
    [
        ("Tree", "note", True),
        ("Optional", "note", True),
        ("Diamond", "note", True),
        ("Tile", "note", True),
        ("List", "body", True),
        ("Piece", "note", False),
        ("Piece", "edge", False),
    ],
)
def test_hiding_in_bodies_of_every_shape(toolcat, name, hidden, can_hide):
    schemas = {
        "Tree": thing(note=TEXT, parent=ref("Tree")),
        "Plain": thing(note=TEXT, size=TEXT),
        "Optional": {"anyOf": [ref("Plain"), {"type": "null"}]},
        "Diamond": {"allOf": [ref("Plain"), {"allOf": [ref("Plain"), thing(more=TEXT)]}]},
        "List": {"type": "array", "items": TEXT},
        "Piece": {**thing(form=TEXT, note=TEXT), "discriminator": {"propertyName": "form"}},
        "Tile": {"allOf": [ref("Piece"), thing(edge=TEXT)]},
    }
    operations = {
        each: {"operationId": each, "requestBody": content(ref(name)), "responses": DONE} for each in ("put", "post")
    }
    write("api.json", api({"/a": operations}, schemas=schemas))
    write_text("toolcat.toml", f'[curate.tools.put]\nhide = ["{hidden}"]')
    if can_hide:
        assert written(toolcat)["paths"]["/a"]["post"] == operations["post"]
    else:
        assert "cannot be hidden in OpenAPI" in toolcat("slim", "api.json", "--format", "openapi").err


def test_mappings_callbacks_links_and_other_files_are_followed(toolcat):
    write("parts/tile.json", {"allOf": [{"$ref": "../api.json#/components/schemas/Piece"}, {"$ref": "edge.json"}]})
    write("parts/edge.json", thing(edge=TEXT))
    piece = {**thing(form=TEXT), "discriminator": {"propertyName": "form", "mapping": {"tile": "parts/tile.json"}}}
    links = {"kept": ref("Next", "components/links"), "gone": {"operationRef": "#/paths/~1c/get"}}
    callback = {"{$request.query.url}": {"post": {"requestBody": content(ref("Event")), "responses": DONE}}}
    post = {
        "requestBody": {"content": {"application/json": {"schema": ref("Piece"), "example": {"$ref": "data"}}}},
        "responses": {"200": {"description": "Fine.", "links": links}},
        "callbacks": {"fired": callback},
    }
    paths = {"/a": {"post": post}, **{f"/{name}": {"get": {"operationId": name, "responses": DONE}} for name in "bc"}}
    schemas = {"Piece": piece, "Event": TEXT, "Unused": TEXT}
    write("api.json", api(paths, schemas=schemas, links={"Next": {"operationId": "b"}}))
    write_text("toolcat.toml", '[curate]\ndrop = ["c"]\n[curate.tools.b]\nname = "look"')
    document = written(toolcat)
    assert set(document["components"]["schemas"]) == {"Piece", "Event", "tile", "edge"}
    assert document["components"]["links"] == {"Next": {"operationId": "look"}}
    assert list(document["paths"]["/a"]["post"]["responses"]["200"]["links"]) == ["kept"]


def test_ids_and_undeclared_placeholders_leave_a_valid_document(toolcat):
    schemas = {
        "A": {"$id": "https://example.com/a", **thing(b={"$ref": "b"}, c={"$ref": "#/$defs/c"}), "$defs": {"c": TEXT}},
        "B": {"$id": "https://example.com/b", "type": "integer"},
    }
    post = {"requestBody": content(ref("A")), "responses": DONE}
    write("api.json", api({"/a/{id}": {"post": post}}, schemas=schemas))
    assert written(toolcat)["paths"]["/a/{id}"]["post"]["parameters"][0]["name"] == "id"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([str(HELPDESK)], "needs OpenAPI input"),
        (["api.json", "other.json"], "there are 2"),
        (["both.yaml"], "there are 2"),
        (["api.json", "--hoist"], "--hoist is for"),
        (["broken.json"], "would not stand alone"),
    ],
)
def test_what_cannot_be_one_document_is_refused(toolcat, arguments, cause):
    first, second = (api({path: {"get": {"responses": DONE}}}) for path in ("/a", "/b"))
    write("api.json", first)
    write("other.json", second)
    write_text("both.yaml", yaml.safe_dump_all([first, second]))
    write("broken.json", api({"/a": {"get": {"responses": {"200": {"$ref": "lost.json"}}}}}))
    result = toolcat("slim", *arguments, "--format", "openapi", "-o", "out.json")
    assert (result.status, Path("out.json").exists()) == (2, False)
    assert cause in result.err


def test_a_file_that_only_a_response_reaches_is_never_replaced(toolcat):
    write("done.json", {"description": "Done."})
    write("api.json", api({"/a": {"get": {"responses": {"200": {"$ref": "done.json"}}}}}))
    assert toolcat("slim", "api.json", "--format", "openapi", "-o", "done.json").status == 2
    assert json.loads(Path("done.json").read_text()) == {"description": "Done."}
