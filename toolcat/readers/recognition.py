"""Tells which format a file is in, and hands it to that reader."""

from collections import defaultdict

from toolcat.documents.access import Boundary
from toolcat.documents.parsing import Node, SourceFile
from toolcat.readers.other_files import why_no_catalog
from toolcat.readers.reading import Reading
from toolcat.readers.registry import Format, formats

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
    return reading
