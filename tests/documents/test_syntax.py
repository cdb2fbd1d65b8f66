"""Bytes to values: encodings, JSON, YAML, and what is refused."""

import pytest

from toolcat.documents.decoding import decode
from toolcat.documents.parsing import parse_text
from toolcat.errors import InputError


def values(text, path):
    return [node.value for node in parse_text(text, path).documents]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings(encoding):
    assert decode('{"a": "é🙂"}'.encode(encoding), "t.json") == '{"a": "é🙂"}'


def test_undecodable_byte():
    with pytest.raises(InputError) as caught:
        decode(b'{\n "caf\xe9": 1}', "t.json")
    assert str(caught.value) == "t.json:2:6: byte 0xE9 is not valid UTF-8; save the file as UTF-8 text"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("t.jsonl", '{"a": 1}\n\n{"a": 2}\n', [{"a": 1}, {"a": 2}]),
        ("t.json", '// note\n{"a": "http://x/*,]", /* b */ "c": [1,],}', [{"a": "http://x/*,]", "c": [1]}]),
        ("t.json", r'["\ud83d\ude42", "\ud83d", "\\ud83d"]', [["🙂", "\ufffd", r"\ud83d"]]),
        ("t.json", "[12345678901234567890123, 1e2]", [[12345678901234567890123, 100.0]]),
        ("t.yaml", "[on, no, 2024-01-02, 1:30, 1_000, .inf]", [["on", "no", "2024-01-02", "1:30", "1_000", ".inf"]]),
        ("t.yaml", "[010, 0o10, 0x10, 1e2, ~, True, '1', !!str 2]", [[10, 8, 16, 100.0, None, True, "1", "2"]]),
        ("t.yaml", "200: a\ntrue: b\n1.10: c", [{"200": "a", "true": "b", "1.10": "c"}]),
        ("t.yaml", "a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}", [{"a": {"x": 1, "y": 1}, "b": {"x": 1, "y": 2}}]),
        ("t.yaml", "a: 1\n---\n---\na: 2", [{"a": 1}, {"a": 2}]),
        ("t.yaml", r'a: "\ud83d\ude42"', [{"a": "🙂"}]),
        ("t.yaml", "a: |\n  \ttab\n", [{"a": "\ttab\n"}]),
        ("no-suffix", "a: 1", [{"a": 1}]),
    ],
)
def test_values(path, text, expected):
    assert values(text, path) == expected


@pytest.mark.parametrize(
    ("path", "text", "position", "cause"),
    [
        ("t.json", " \n", (1, 1), "the file is empty"),
        ("t.yaml", "# nothing\n", (1, 1), "the file is empty"),
        ("t.json", '{"🙂": 1\r\n "é": 2}', (2, 2), "invalid JSON: expected `,` or `}`"),
        ("t.json", '{"🙂é": x}', (1, 8), "invalid JSON: expected value"),
        ("t.json", '{"a": [1', (1, 8), "invalid JSON: the text ends inside a list"),
        ("t.json", '{"a": 1,\n "a": 2}', (2, 2), 'duplicate key "a"'),
        ("t.json", '{"a": NaN}', (1, 7), "invalid JSON: NaN is not a JSON number"),
        ("t.json", "a: 1", (1, 1), "invalid JSON: expected value"),
        ("t.jsonl", '{"a": 1}\n{"a": ?}\n', (2, 7), "invalid JSON: expected value"),
        ("t.yaml", "🙂: 1\nb: c: d", (2, 5), "invalid YAML: mapping values are not allowed"),
        ("t.yaml", "a: 1\na: 2", (2, 1), 'duplicate key "a"'),
        ("t.yaml", "a: &a [*a]", (1, 8), "invalid YAML: *a names no anchor"),
        ("t.yaml", "a: {<<: 1}", (1, 5), "invalid YAML: `<<` merges only mappings"),
        ("t.yaml", "a: {{b}}", (1, 5), "invalid YAML: a key must be text"),
        ("t.yaml", "é: \x01", (1, 4), "invalid YAML: the control character U+0001"),
        ("t.yaml", r'a: "\U00110000"', (1, 7), "invalid YAML: while parsing a quoted scalar, found invalid Unicode"),
        ("t.yaml", r'a: "\UFFFFFFFF"', (1, 7), "invalid YAML: while parsing a quoted scalar, found invalid Unicode"),
    ],
)
def test_bad_text(path, text, position, cause):
    with pytest.raises(InputError) as caught:
        parse_text(text, path)
    assert (caught.value.path, caught.value.position) == (path, position)
    assert caught.value.cause.startswith(cause)


@pytest.mark.parametrize("path", ["t.json", "t.yaml"])
def test_deep_nesting(path):
    with pytest.raises(InputError, match="nested more than 200 levels"):
        parse_text("[" * 5000 + "]" * 5000, path)


def test_alias_bomb():
    text = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    with pytest.raises(InputError, match="aliases expand to more than"):
        parse_text(text, "t.yaml")
