"""Files to documents: choose the syntax, parse, and keep the text for positions."""

import re
from pathlib import Path, PurePath
from typing import NamedTuple

from toolcat.documents.decoding import read_text
from toolcat.documents.json_text import parse_json
from toolcat.errors import InputError
from toolcat.model import Json, Key, Location, SourceText

JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson", ".jsonc"})
YAML_SUFFIXES = frozenset({".yaml", ".yml"})


class Node(NamedTuple):
    """A value and the place where it was written."""

    value: Json
    location: Location

    def get(self, key: Key) -> "Node":
        """A member of an object; its value is None where there is none."""
        return Node(self.value.get(key) if isinstance(self.value, dict) else None, self.location.child(key))

    def text(self, key: str) -> str:
        value = self.value.get(key) if isinstance(self.value, dict) else None
        return value if isinstance(value, str) else ""

    def items(self) -> list["Node"]:
        values = self.value if isinstance(self.value, list) else []
        return [Node(value, self.location.child(number)) for number, value in enumerate(values)]

    def members(self) -> dict[str, "Node"]:
        values = self.value if isinstance(self.value, dict) else {}
        return {key: Node(value, self.location.child(key)) for key, value in values.items()}


class SourceFile(NamedTuple):
    path: str
    source: SourceText
    documents: list[Node]
    aliased: int = 0
    """The characters that YAML aliases add to the text."""
    written: str = ""
    """The text with its comments, which `source` has blanked out if it is JSON."""

    def error(self, location: Location, cause: str) -> InputError:
        from toolcat.documents.positions import find_positions

        return InputError(self.path, cause, find_positions({self.path: self.source}, [location])[location])


def read_file(path: str) -> SourceFile:
    return parse_text(read_text(path), path)


def read_bundled(path: Path) -> SourceFile:
    """One of toolcat's own YAML files. They need none of the guards, so the quickest parser reads them."""
    from yaml12 import parse_yaml

    text = path.read_text("utf-8")
    return SourceFile(str(path), SourceText(text, "yaml"), [Node(parse_yaml(text), Location(str(path)))])


def parse_text(text: str, path: str) -> SourceFile:
    values, source, aliased = _parse(text, path)
    if all(value is None for value in values):
        raise InputError(path, "the file is empty", (1, 1))
    if len(values) == 1:
        return SourceFile(path, source, [Node(values[0], Location(path))], aliased, text)
    documents = [node for node in Node(values, Location(path)).items() if node.value is not None]
    return SourceFile(path, source._replace(several_documents=True), documents, aliased, text)


def _parse(text: str, path: str) -> tuple[list[Json], SourceText, int]:
    suffix = PurePath(path).suffix.lower()
    if suffix in JSON_SUFFIXES or re.match(r"\s*(?:[\[{]|/[/*])", text):
        try:
            values, strict = parse_json(text, path)
            return values, SourceText(strict, "json"), 0
        except InputError:
            if suffix not in YAML_SUFFIXES:
                raise
    from toolcat.documents.yaml_text import parse_yaml

    values, aliased = parse_yaml(text, path)
    return values, SourceText(text, "yaml"), aliased
