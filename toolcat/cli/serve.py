"""`toolcat serve`"""

from pathlib import Path

import click

from toolcat.cli.common import catalog_arguments
from toolcat.cli.output import report_warning, tell
from toolcat.project.serving import serve_catalogs
from toolcat.project.workspace import Workspace
from toolcat.runtime.serving.offer import MODES, Mode
from toolcat.runtime.serving.reporting import Reporter


@click.command()
@click.option(
    "--mode",
    type=click.Choice(MODES),
    default="index",
    show_default=True,
    help="List a search and two ways to call, or else every tool.",
)
@click.option("--log", "log_file", type=Path, metavar="FILE", help="Add each call, without arguments, to this file.")
@catalog_arguments
def serve(workspace: Workspace, mode: Mode, log_file: Path | None) -> None:
    """Serve the curated catalog to an MCP client, on standard input and output.

    Tools are listed from their snapshots. Each configured server is started at its first call.
    """
    serve_catalogs(workspace, mode, log_file, Reporter(tell, report_warning))
