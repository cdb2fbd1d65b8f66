"""References may expand an OpenAPI document only in proportion to its size."""

import pytest

from support import write

REFUSAL = "to more than 1,000,000 characters, which is toolcat's limit"
COMMANDS = [
    ["check"],
    ["slim"],
    ["slim", "--hoist"],
    ["tokens"],
    ["index"],
    ["groups"],
    ["audit"],
    ["search", "-q", "a"],
]


def api(schema, operations, **rest):
    body = {"content": {"application/json": {"schema": {"$ref": schema}}}}
    paths = {f"/p{number}": {"post": {"requestBody": body}} for number in range(operations)}
    return {"openapi": "3.0.0", "paths": paths, **rest}


def doubling(times):
    """Schemas that each refer twice to the next."""
    levels = [{"properties": {name: {"$ref": f"#/s/{number + 1}"} for name in "ab"}} for number in range(times)]
    return [*levels, {"type": "string"}]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_every_command_refuses_a_small_document_that_multiplies(toolcat, command):
    result = toolcat(*command, write("api.json", api("#/s/0", 11, s=doubling(17))))
    assert result.status == 2
    assert f"its references expand this schema {REFUSAL}" in result.err


def test_operations_that_each_fit_are_counted_together(toolcat):
    assert toolcat("tokens", write("api.json", api("#/s/0", 1, s=doubling(11)))).status == 0
    result = toolcat("tokens", write("api.json", api("#/s/0", 30, s=doubling(11))))
    assert result.status == 2
    assert f"references have expanded the document {REFUSAL}" in result.err


def test_references_that_multiply_in_another_file_are_refused(toolcat):
    write("shared.json", {"s": doubling(17)})
    assert REFUSAL in toolcat("check", write("api.json", api("shared.json#/s/0", 1))).err


@pytest.mark.parametrize("file", ["", "shared.json"])
def test_a_larger_document_may_expand_further(toolcat, file):
    shared = {"s": {"properties": {"note": {"description": "word " * 10_000}}}}
    write("shared.json", shared)
    document = api(f"{file}#/s", 60, **({} if file else shared))
    totals = toolcat("tokens", "--format", "json", write("api.json", document)).json["totals"]
    assert totals["tools"] == 60
    assert totals["full"] > 60 * 10_000
