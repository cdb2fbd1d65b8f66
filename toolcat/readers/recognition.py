"""Tells which format a file is in, and hands it to that reader."""

from collections import defaultdict
from dataclasses import replace

from toolcat.documents.access import Boundary
from toolcat.documents.decoding import STDIN
from toolcat.documents.parsing import Node, SourceFile
from toolcat.model import Json
from toolcat.readers.data_editor import DataEditor
from toolcat.readers.other_files import why_no_catalog
from toolcat.readers.reading import Reading
from toolcat.readers.registry import Format, formats

_DEEPEST_LISTING = 2
"""As in `{"servers": {"name": listing}}`."""
_EXPECTED = "expected MCP tool definitions or an OpenAPI document, or a provider's tool list, a manifest or a SKILL.md"


def read_tools(file: SourceFile, boundary: Boundary) -> Reading:
    """Return the tools in a JSON or YAML file. Where there are none, `why_empty` says why."""
    reading = Reading(file, boundary, expanded=file.aliased)
    by_format: dict[Format, list[Node]] = defaultdict(list)
    for document in file.documents:
        document_format = next(each for each in formats() if each.recognises(document.value))
        if document_format.is_fallback and (instead := why_no_catalog(document.value, file.path)):
            reading.why_empty = instead
        else:
            by_format[document_format].append(document)
    for document_format in formats():
        if document_format in by_format:
            document_format.read(by_format[document_format], reading)
    if not reading.tools and not reading.why_empty:
        reading.why_empty = reading.defects[0].cause if reading.defects else _EXPECTED
    is_capture = any(_holds_capture(document.value, _DEEPEST_LISTING) for document in file.documents)
    reading.is_snapshot = is_capture and not reading.is_slimmed
    # A change to text that a program wrote would mend nothing.
    if reading.tools and not (is_capture or reading.is_slimmed or reading.is_derived or file.path == STDIN):
        editor = DataEditor(file.path, file.written, file.source)
        reading.tools = [replace(tool, editor=editor) for tool in reading.tools]
    return reading


def _holds_capture(value: Json, depth: int) -> bool:
    """Whether a value is a snapshot or a JSON-RPC message, or a list or a map of servers that holds one."""
    if isinstance(value, dict):
        if "jsonrpc" in value or ("tools" in value and not value.keys().isdisjoint(("format_version", "serverInfo"))):
            return True
        if not value.keys().isdisjoint(("tools", "paths", "description")):
            return False
        value = list(value.values())
    return depth > 0 and isinstance(value, list) and any(_holds_capture(each, depth - 1) for each in value)
