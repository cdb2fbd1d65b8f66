"""`toolcat index`"""

import click

from toolcat.analysis.grouping.proposal import propose_groups
from toolcat.cli.common import catalog_arguments, format_option, load_whole, only_catalog
from toolcat.cli.output import deliver
from toolcat.index.markdown import index_line, render_markdown
from toolcat.text.safety import json_document, printable


@click.command()
@format_option("markdown", "json")
@click.option("-o", "--output", default="-", metavar="FILE", help="Where to write; - is standard output.")
@catalog_arguments
def index(paths: tuple[str, ...], catalog_name: str | None, isolated: bool, output_format: str, output: str) -> None:
    """Write a compact index, with one line per tool."""
    groups = propose_groups(only_catalog(load_whole(paths, catalog_name)))
    if output_format == "markdown":
        deliver("\n".join(map(printable, render_markdown(groups).split("\n"))), output)
        return
    listed = [
        {
            "name": group.name,
            "description": group.description,
            "tools": [
                {"id": t.id, "name": t.name, "line": index_line(t), "definition": t.definition} for t in group.tools
            ],
        }
        for group in groups
    ]
    deliver(json_document({"format_version": 1, "groups": listed}), output)
