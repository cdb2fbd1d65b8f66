"""`toolcat slim`"""

from pathlib import Path

import click

from toolcat.cli.common import catalog_arguments, encoding_option, format_option, output_option, split_commas
from toolcat.cli.output import print_verbatim, report_warning, tell
from toolcat.curate.slimming.report import savings_text
from toolcat.project.slimming import slim_catalog
from toolcat.project.workspace import Workspace


@click.command()
@format_option("mcp", "openapi")
@output_option
@click.option("--hoist", is_flag=True, help="Also write repeated subschemas once, under $defs.")
@click.option(
    "--target", "targets", multiple=True, metavar="TARGETS", help="Clients that must accept what --hoist does."
)
@encoding_option
@catalog_arguments
def slim(
    workspace: Workspace, output_format: str, output: str, hoist: bool, targets: tuple[str, ...], encoding: str | None
) -> None:
    """Write the same tools in fewer tokens, and list the saving of each step. The input is never changed."""
    destination = None if output == "-" else Path(output)
    result = slim_catalog(
        workspace,
        destination,
        output_format=output_format,
        hoist=hoist,
        targets=split_commas(targets),
        encoding=encoding,
    )
    if destination is None:
        print_verbatim(result.text)
    for line in click.unstyle(savings_text(result.slimmed)).split("\n"):
        tell(line)
    if result.size:
        tell(result.size)
    if destination:
        tell(f"Wrote {output}.")
    for loss in result.losses:
        report_warning(loss)
