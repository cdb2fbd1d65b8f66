"""A log of tool calls, streamed one line at a time."""

import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Final

from toolcat.documents.decoding import STDIN, split_encoding
from toolcat.documents.limits import MAX_FILE_BYTES
from toolcat.errors import InputError
from toolcat.usage.json_logs import JsonLogs
from toolcat.usage.log_fields import Call, CutShortError, NotALogError, is_remark
from toolcat.usage.log_files import log_files
from toolcat.usage.table_logs import table_calls

_ARCHIVES: Final = (b"\x1f\x8b", b"PK\x03\x04")


@dataclass
class Omissions:
    """What was left out of a log, for the report to name."""

    cut_files: list[str] = field(default_factory=list)
    """Files whose last record is unfinished."""
    other_files: list[str] = field(default_factory=list)
    """Files of a folder that are not logs."""


def read_calls(path: str, omissions: Omissions | None = None) -> Iterator[Call]:
    """Yield each call in a log or a folder of logs once. Content decides the format, whatever a file is called."""
    omissions = omissions or Omissions()
    json_logs = JsonLogs()
    first_cut: CutShortError | None = None
    has_calls = False
    for file in log_files(path):
        try:
            for call in _file_calls(file, json_logs):
                has_calls = True
                yield call
        except CutShortError as error:
            omissions.cut_files.append(file)
            first_cut = first_cut or error
        except NotALogError:
            if file == path:
                raise
            omissions.other_files.append(file)
    for call in json_logs.held_calls():
        has_calls = True
        yield call
    if first_cut and not has_calls:
        raise first_cut


def _file_calls(path: str, json_logs: JsonLogs) -> Iterator[Call]:
    lines = _lines(path)
    for number, line in enumerate(lines, 1):
        if (opening := line.strip()) and not is_remark(opening):
            read = json_logs.read if opening[0] in "{[" else table_calls
            yield from read(chain([line], lines), path, number)
            return


def _lines(path: str) -> Iterator[str]:
    if path == STDIN and sys.stdin is None:
        raise InputError(path, "standard input is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb") as source:
            file = io.BufferedReader(source)  # type: ignore[type-var]
            opening = file.peek(4)[:4]
            if opening.startswith(_ARCHIVES):
                raise InputError(path, "an archive or a workbook; unpack it, or save it as CSV")
            # Bytes of another encoding mostly lie in fields that are not read; in a name they make it unknown.
            encoding = split_encoding(opening)[0]
            text = io.TextIOWrapper(file, encoding, "backslashreplace")
            while line := text.readline(MAX_FILE_BYTES):
                if len(line) == MAX_FILE_BYTES:
                    raise InputError(path, f"a line is longer than {MAX_FILE_BYTES >> 20} MB; write a call on each")
                yield line.lstrip("\ufeff")
    except OSError as error:
        raise InputError(path, f"cannot read: {error.strerror or error}") from None
