"""`toolcat tokens`"""

import click

from toolcat.analysis.counting import count_tokens
from toolcat.cli.common import Inputs, catalog_arguments, encoding_option, format_option
from toolcat.cli.output import print_json, print_text
from toolcat.model import Catalog
from toolcat.report.tokens import tokens_csv, tokens_json, tokens_text


@click.command()
@format_option("text", "json", "csv")
@encoding_option
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Show only the N costliest tools in the table.")
@catalog_arguments
def tokens(
    inputs: Inputs,
    output_format: str,
    encoding: str | None,
    top: int | None,
) -> None:
    """Count each tool's summary and full tokens, exactly."""
    catalogs = inputs.load_whole()
    together = Catalog.of(tool for catalog in catalogs for tool in catalog.tools)
    counts = count_tokens(together.tools, inputs.tokenizer(encoding))
    partial = any(catalog.partial for catalog in catalogs)
    if output_format == "json":
        print_json(tokens_json(counts, partial=partial))
    else:
        print_text(tokens_csv(counts) if output_format == "csv" else tokens_text(counts, partial=partial, top=top))
