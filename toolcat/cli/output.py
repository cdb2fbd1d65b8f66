"""Results go to standard output or a file; diagnostics go to standard error."""

import os
import sys
from contextlib import suppress
from typing import TextIO

import click

from toolcat.cli.progress import line_wiped
from toolcat.display.escaping import json_document, printable, without_log_commands
from toolcat.errors import ToolcatError
from toolcat.model import Json


def print_text(text: str) -> None:
    print_verbatim(without_log_commands(text))


def print_json(document: Json) -> None:
    print_verbatim(json_document(document))


def print_verbatim(text: str | bytes) -> None:
    """For text that is already safe in its own format."""
    try:
        # Without colour codes there is nothing for click to search for and strip.
        with line_wiped():
            click.echo(text, nl=False, color=_colour() if isinstance(text, str) and "\x1b" in text else True)
    except OSError as error:
        abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise ToolcatError(f"cannot write to standard output: {error.strerror}") from None


def abandon(stream: TextIO) -> None:
    """Python flushes a failed stream again on exit, and would complain a second time and change the exit status."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: str, label: str = "") -> None:
    try:
        with line_wiped():
            click.echo(without_log_commands(label + printable(message)), err=True, color=_colour())
    except OSError:
        abandon(sys.stderr)


def report_error(message: str) -> None:
    tell(message, click.style("error: ", fg="red", bold=True))


def report_warning(message: str) -> None:
    tell(message, click.style("warning: ", fg="yellow", bold=True))


def _colour() -> bool | None:
    return False if os.environ.get("NO_COLOR") else None
