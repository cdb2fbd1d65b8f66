"""`toolcat init`"""

import re

import click

from toolcat.cli.common import isolated_option
from toolcat.cli.output import print_text
from toolcat.project.configuration import FILE_NAME
from toolcat.project.next_steps import next_steps
from toolcat.project.starter import StarterServer, start_project


@click.command()
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--url", help="The server's streamable HTTP address, in place of a COMMAND.")
@click.option("--name", help="The server's name. [default: the repository's]")
@click.option("--force", is_flag=True, help=f"Replace an existing {FILE_NAME}.")
@isolated_option
def init(command: tuple[str, ...], url: str | None, name: str | None, force: bool, isolated: bool) -> None:
    """Write a configuration for this repository, and print the hook and CI snippets.

    To keep a snapshot of a running server's tools, give the COMMAND that starts it. Nothing is started.
    """
    if command and url:
        raise click.UsageError("give either a COMMAND or --url")
    if url and re.search(r"//[^/]*@|\?", url) and "${" not in url:
        raise click.UsageError("this URL may hold a secret, and would be saved; write that part as ${VARIABLE}")
    server = StarterServer(name or "", command, url or "") if command or url else None
    started = start_project(server, force=force, isolated=isolated)
    print_text(next_steps(started.path, started.catalogs, has_server=bool(server)))
