"""`toolcat slim`"""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import click

from toolcat.cli.common import catalog_arguments, encoding_option, output_option, split_commas
from toolcat.cli.output import print_verbatim, report_warning, tell
from toolcat.curate.slimming.catalog import slim_tools
from toolcat.curate.slimming.document import listing_of
from toolcat.curate.slimming.report import savings_text
from toolcat.display.escaping import json_document
from toolcat.display.wording import quoted
from toolcat.documents.files import refuse_to_overwrite, write_atomically
from toolcat.errors import ToolcatError
from toolcat.model import Catalog
from toolcat.project.workspace import Workspace
from toolcat.targets.limits import known_targets, labels, refusing_references


@click.command()
@output_option
@click.option("--hoist", is_flag=True, help="Also write repeated subschemas once, under $defs.")
@click.option(
    "--target", "targets", multiple=True, metavar="TARGETS", help="Clients that must accept what --hoist does."
)
@encoding_option
@catalog_arguments
def slim(workspace: Workspace, output: str, hoist: bool, targets: tuple[str, ...], encoding: str | None) -> None:
    """Write the same tools in fewer tokens, and list the saving of each step. The input is never changed."""
    chosen = known_targets(split_commas(targets))
    catalog = workspace.load_one()
    if skills := [tool.id for tool in catalog.tools if tool.is_skill]:
        raise ToolcatError(f"skills have no definition to slim ({quoted(skills)}); name only the files of tools")
    if hoist:
        _refuse_unless_references_work(chosen or workspace.settings(catalog).targets)
    _protect_inputs(output, workspace, catalog)
    slimmed = slim_tools(catalog.tools, workspace.tokenizer(encoding), hoist=hoist)
    document, losses = listing_of(catalog, slimmed.definitions)
    if output == "-":
        print_verbatim(json_document(document))
    else:
        write_atomically(Path(output), json_document(document))
    for line in click.unstyle(savings_text(slimmed)).split("\n"):
        tell(line)
    if output != "-":
        tell(f"Wrote {output}.")
    for loss in losses:
        report_warning(loss)


def _refuse_unless_references_work(targets: tuple[str, ...]) -> None:
    if refusing := refusing_references(targets):
        raise ToolcatError(f"--hoist writes `$ref`, which {labels(refusing)} does not accept; leave out --hoist")


def _protect_inputs(output: str, workspace: Workspace, catalog: Catalog) -> None:
    read = {*map(_identity, catalog.sources), _identity(sys.stdin) if "-" in workspace.paths else None} - {None}
    if _identity(sys.stdout if output == "-" else output) in read:
        name = "standard output" if output == "-" else output
        raise ToolcatError(f"{name} is one of the inputs; choose another file to write")
    if output == "-":
        return
    refuse_to_overwrite(Path(output), catalog.sources)
    real = Path(os.path.realpath(output))
    for folder in workspace.paths:
        if folder != "-" and real.is_relative_to(os.path.realpath(folder)):
            if os.path.lexists(real):
                raise ToolcatError(f"{output} is part of the input {folder}; choose a file outside it")
            report_warning(f"{output} is inside {folder}, so reading that folder again finds each tool twice")


def _identity(file: str | TextIO) -> tuple[int, int] | None:
    """What all the names of one regular file share, even hard links and redirections."""
    with suppress(OSError, ValueError):
        status = Path(file).stat() if isinstance(file, str) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
