"""Calls from CSV, as programs and spreadsheets write it."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Final

from toolcat.documents.limits import MAX_FILE_BYTES
from toolcat.errors import InputError
from toolcat.usage.log_fields import Call, Fields, fields_among, is_remark

_DELIMITERS: Final = ",;\t|"
_MOST_TITLE_LINES: Final = 20
_END: Final = "\ud800"
_CLOCK: Final = re.compile(r"\d{1,2}:\d\d")


def table_calls(lines: Iterator[str], path: str, first_line: int) -> Iterator[Call]:
    # A column of arguments or results can pass the module's limit of 128 KB.
    csv.field_size_limit(MAX_FILE_BYTES)
    opening = list(islice(lines, _MOST_TITLE_LINES))
    offset, delimiter, header = _find_header(opening, path, first_line)
    fields = fields_among(header)
    tool_column = header.index(fields.tool[0])
    conversations, servers, times = ([header.index(key) for key in keys] for keys in fields[1:])
    for line, cells in _rows(chain(opening[offset + 1 :], lines), delimiter, path, first_line + offset + 1):
        if not any(cells) or tuple(cells) == header or (is_remark(cells[0]) and not any(cells[1:])):
            continue
        if len(cells) <= tool_column or any(cells[len(header) :]):
            raise InputError(path, f"the header has {len(header)} columns, but this row has {len(cells)}", (line, 1))
        cells += [""] * (len(header) - len(cells))
        if not cells[tool_column]:
            raise InputError(path, f"`{fields.tool[0]}` is empty; name the tool, or delete the row", (line, 1))
        time = next((cells[column] for column in times if cells[column] and not _CLOCK.match(cells[column])), None)
        yield Call(cells[tool_column], _first(cells, conversations), _first(cells, servers), time, line)


def _rows(lines: Iterator[str], delimiter: str, path: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line."""
    # An unclosed quote swallows the rest of the file, and this mark with it.
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for row in reader:
            if row and row[-1].endswith(_END):
                if len(row) > 1 or row[0] != _END:
                    raise InputError(path, "a quote opens in this row and never closes", (line, 1))
                return
            yield line, [cell.strip() for cell in row]
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(path, f"not valid CSV: {error}", (line, 1)) from None


def _first(cells: list[str], columns: list[int]) -> str:
    for column in columns:
        if cells[column]:
            return cells[column]
    return ""


def _find_header(opening: list[str], path: str, first_line: int) -> tuple[int, str, tuple[str, ...]]:
    """The earliest of the rows that name most fields, so that a title above it is passed over."""

    def named(fields: Fields) -> int:
        return sum(map(bool, fields)) if fields.tool else 0

    candidates = [
        (offset, delimiter, tuple(cell.strip() for cell in row))
        for offset, line in enumerate(opening)
        for delimiter in _DELIMITERS
        for row in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    ]
    best = max(candidates, key=lambda candidate: named(fields_among(candidate[2])))
    if not fields_among(best[2]).tool:
        cause = "no column names the tool; write JSON Lines, or CSV under a header such as conversation,tool,time"
        raise InputError(path, cause, (first_line, 1))
    return best
