"""Locations to lines and columns."""

import pytest

from toolcat.documents.decoding import decode
from toolcat.documents.parsing import parse_text
from toolcat.documents.positions import find_positions, find_regions
from toolcat.model import Location

SHARED = "base: &base\n  x: 1\n  y: 2\nother: &other {x: 3, z: 4}\ncopy: *base\nmixed:\n  y: 5\n  <<: [*base, *other]\n"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("t.json", '{"a":[1,{"b":"]"}],"c":2}', {(): (1, 1), ("a", 1, "b"): (1, 14), ("c",): (1, 24)}),
        ("t.json", '\ufeff{"a": 1,\r\n  "b": 2}', {("a",): (1, 7), ("b",): (2, 8)}),
        ("t.json", '{"🙂é": 1, "b": 2}', {("🙂é",): (1, 8), ("b",): (1, 16)}),
        ("t.json", r'{"\u0061": "\"", "b": 2}', {("a",): (1, 12), ("b",): (1, 23)}),
        ("t.json", '{/* {\n */ "a": [1,], // x\n"b": 2}', {("a", 0): (2, 11), ("b",): (3, 6)}),
        ("t.json", '{"a": {"b": 1}}', {("a", "absent", 0): (1, 7), ("a", "b", "c"): (1, 13)}),
        ("t.jsonl", '{"a": 1}\n\n{"a": 2}\n', {(0, "a"): (1, 7), (1,): (3, 1), (1, "a"): (3, 7)}),
        ("t.yaml", "\ufeffa: 🙂🙂\r\nb: [é, 🙂, c]\r\n", {("a",): (1, 4), ("b", 2): (2, 11)}),
        ("t.yaml", "x: 0\na:\n  - b: |\n      text\n", {("a",): (2, 1), ("a", 0): (3, 5), ("a", 0, "b"): (3, 8)}),
        ("t.yaml", "a: 1\n---\n---\na: 2\n", {(0, "a"): (1, 4), (2, "a"): (4, 4)}),
        ("t.yaml", 'a: "\\ud83d\\ude42"\n200: b\n', {("200",): (2, 6)}),
        ("t.yaml", SHARED, {("copy", "y"): (3, 6)}),
        ("t.yaml", SHARED, {("mixed", "x"): (2, 6), ("mixed", "y"): (7, 6), ("mixed", "z"): (4, 25)}),
    ],
)
def test_positions(path, text, expected):
    source = parse_text(decode(text.encode(), path), path).source
    found = find_positions({path: source}, [Location(path, keys) for keys in expected])
    assert {location.keys: position for location, position in found.items()} == expected


def test_file_without_text():
    location = Location("gone.json", ("a",))
    assert find_positions({}, [location]) == {location: (1, 1)}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("t.json", '{"a": "🙂",\n "b": [1,\n  2]}', {("a",): (1, 7, 1, 10), ("b",): (2, 7, 3, 5), (): (1, 1, 3, 6)}),
        ("t.json", '{"a": {"b": 1}, "c": 2}', {("a", "absent"): (1, 7, 1, 15)}),
        ("t.jsonl", '{"a": 1}\n{"a": 22}\n', {(1, "a"): (2, 7, 2, 9), (): (1, 1, 3, 1)}),
        ("t.yaml", "a:\n  b: one\n\n# note\nc: [1, 2]\n", {("a",): (1, 1, 2, 9), ("c",): (5, 4, 5, 10)}),
        ("t.yaml", SHARED, {("copy",): (1, 1, 3, 7), ("mixed",): (6, 1, 8, 22)}),
    ],
)
def test_ends(path, text, expected):
    found = find_regions({path: parse_text(text, path).source}, [Location(path, keys) for keys in expected])
    assert {location.keys: region for location, region in found.items()} == expected
