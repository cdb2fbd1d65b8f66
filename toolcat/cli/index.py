"""`toolcat index`"""

from pathlib import Path

import click

from toolcat.cli.common import catalog_arguments, encoding_option, groups_option, no_cache_option
from toolcat.cli.output import print_verbatim, report_warning, tell
from toolcat.index.model import DETAILS, Detail
from toolcat.index.rendering import FORMATS
from toolcat.index.report import size_note
from toolcat.project.indexing import (
    FileState,
    IndexFile,
    IndexRequest,
    MadeIndex,
    check_indexes,
    make_index,
    write_indexes,
)
from toolcat.project.workspace import Workspace


@click.command()
@click.option("--format", "chosen_format", type=click.Choice(FORMATS), help="[default: markdown]")
@click.option("-o", "--output", metavar="FILE", help="Where to write; - is standard output, the default.")
@click.option("--write", is_flag=True, help="Without -o: write the configured file, or toolcat-index.md.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the file is stale.")
@click.option("--detail", type=click.Choice(DETAILS), help="How much to show. [default: by the catalog's size]")
@click.option("--budget", type=click.IntRange(min=1), metavar="TOKENS", help="Give up the least useful text to fit.")
@click.option("--usage", "usage_path", metavar="PATH", help="A log of calls, or a folder, whose top tier stays loaded.")
@groups_option
@encoding_option
@no_cache_option
@catalog_arguments
def index(
    workspace: Workspace,
    chosen_format: str | None,
    output: str | None,
    write: bool,
    check: bool,
    detail: Detail | None,
    budget: int | None,
    usage_path: str | None,
    groups_file: Path | None,
    encoding: str | None,
) -> None:
    """Write a compact index, from which an agent loads tools on demand."""
    if check and output == "-":
        raise click.UsageError("--check needs a file to compare with, not standard output")
    request = IndexRequest(chosen_format, detail, budget, usage_path, groups_file, encoding)
    typed_path = Path(output) if output else None
    if check:
        _report_check(check_indexes(workspace, request, typed_path))
    elif output == "-" or not (output or write):
        made = make_index(workspace, request)
        print_verbatim(made.text)
        _report("Index", made)
    else:
        for file in write_indexes(workspace, request, typed_path):
            _report(
                f"{file.path} is up to date" if file.state is FileState.CURRENT else f"Wrote {file.path}", file.made
            )


def _report(outcome: str, made: MadeIndex) -> None:
    if made.usage_note:
        tell(made.usage_note)
    tell(f"{outcome}: {size_note(made.index, made.text, made.format, made.catalog.tools, made.tokenizer)}")
    for warning in made.warnings:
        report_warning(warning)


def _report_check(files: list[IndexFile]) -> None:
    for file in files:
        if file.made.usage_note:
            tell(file.made.usage_note)
        if file.state is FileState.CURRENT:
            tell(f"{file.path} is up to date.")
        else:
            tell(f"{file.path} is {file.state}; the same command with --write in place of --check rewrites it.")
    if any(file.state is not FileState.CURRENT for file in files):
        raise click.exceptions.Exit(1)
