"""`toolcat tokens`"""

import click

from toolcat.cli.common import catalog_arguments, encoding_option, format_option
from toolcat.cli.output import print_json, print_text
from toolcat.project.counting import count_catalogs
from toolcat.project.workspace import Workspace
from toolcat.tokens.report import tokens_csv, tokens_json, tokens_text


@click.command()
@format_option("text", "json", "csv")
@encoding_option
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Show only the N costliest tools in the table.")
@click.option(
    "--provider",
    "providers",
    multiple=True,
    metavar="NAME[:MODEL]",
    help="Also estimate what openai or anthropic bills. May be repeated.",
)
@catalog_arguments
def tokens(
    workspace: Workspace,
    output_format: str,
    encoding: str | None,
    top: int | None,
    providers: tuple[str, ...],
) -> None:
    """Count each tool's summary and full tokens, exactly."""
    counts, estimates, partial = count_catalogs(workspace, encoding, providers)
    if output_format == "json":
        print_json(tokens_json(counts, partial=partial, estimates=estimates))
    elif output_format == "csv":
        print_text(tokens_csv(counts, estimates))
    else:
        print_text(tokens_text(counts, partial=partial, top=top, estimates=estimates))
