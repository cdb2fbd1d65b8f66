"""Shared pieces of terminal output. Colour is stripped later where the output is no terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from click import style

from toolcat.display.escaping import printable
from toolcat.model import Severity

WIDTH = 100
_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}


def bold(text: str) -> str:
    return style(text, bold=True)


def dim(text: str) -> str:
    return style(text, dim=True)


def in_colour(text: str, severity: Severity) -> str:
    return style(text, fg=_COLOURS[severity], bold=True)


def wrap(text: str, indent: str = "", first: str | None = None) -> str:
    first = indent if first is None else first
    options = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(printable(text), WIDTH, initial_indent=first, subsequent_indent=indent, **options)  # type: ignore[arg-type]


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> str:
    """`align` has an `l` or an `r` for each column."""
    from tabulate import tabulate

    cells = [[f"{cell:,}" if type(cell) is int else printable(str(cell)) for cell in row] for row in rows]
    sides = [{"l": "left", "r": "right"}[side] for side in align]
    lines = tabulate(cells, headers, colalign=sides if cells else None, disable_numparse=True).split("\n")
    return "\n".join([bold(lines[0].rstrip()), dim(lines[1].replace("-", "─")), *map(str.rstrip, lines[2:])])


def share(part: float, whole: float) -> str:
    if not whole or not part:
        return "0%"
    return f"{part / whole:.1%}" if part / whole >= 0.0005 else "<0.1%"
