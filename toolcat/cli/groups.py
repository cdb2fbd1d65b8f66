"""`toolcat groups`"""

import click

from toolcat.analysis.grouping.proposal import propose_groups
from toolcat.cli.common import catalog_arguments, format_option, load_whole, only_catalog
from toolcat.cli.output import print_json, print_text
from toolcat.report.groups import groups_json, groups_text


@click.command()
@format_option("text", "json")
@catalog_arguments
def groups(paths: tuple[str, ...], catalog_name: str | None, isolated: bool, output_format: str) -> None:
    """Propose named groups of tools."""
    proposed = propose_groups(only_catalog(load_whole(paths, catalog_name)))
    if output_format == "json":
        print_json(groups_json(proposed))
    else:
        print_text(groups_text(proposed))
