"""`toolcat init`"""

import re

import click

from toolcat.cli.common import isolated_option
from toolcat.cli.output import print_text
from toolcat.documents.files import write_atomically
from toolcat.errors import InputError, ToolcatError, raise_if_any
from toolcat.project.configuration import FILE_NAME, Project, find_project
from toolcat.project.loading import discover
from toolcat.project.next_steps import next_steps
from toolcat.project.starter import StarterServer, starter_text


@click.command()
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--url", help="The server's streamable HTTP address, in place of a COMMAND.")
@click.option("--name", help="The server's name. [default: the repository's]")
@click.option("--force", is_flag=True, help=f"Replace an existing {FILE_NAME}.")
@isolated_option
def init(command: tuple[str, ...], url: str | None, name: str | None, force: bool, isolated: bool) -> None:
    """Write a configuration for this repository, and print the hook and CI snippets.

    For a server that defines its tools in code, give the COMMAND that starts it. Nothing is started.
    """
    if command and url:
        raise click.UsageError("give either a COMMAND or --url")
    if url and re.search(r"//[^/]*@|\?", url) and "${" not in url:
        raise click.UsageError("this URL may hold a secret, and would be saved; write that part as ${VARIABLE}")
    root = Project().root
    path = root / FILE_NAME
    if not force and (existing := path if path.exists() else find_project(isolated=isolated).file):
        raise ToolcatError(f"{existing} already configures toolcat; edit it, or pass --force to write {path} anew")
    server = None
    if command or url:
        server = StarterServer(name or re.sub(r"[^\w-]+", "-", root.resolve().name) or "server", command, url or "")
    found = discover(root)
    raise_if_any([error for error in found.errors if isinstance(error, InputError)])
    if not server and not found.catalogs:
        raise ToolcatError(
            "no tool definitions found here. If the tools are defined in code, say how to start the server: "
            "toolcat init -- COMMAND"
        )
    write_atomically(path, starter_text(root, found.catalogs, server))
    print_text(next_steps(path, found.catalogs, has_server=bool(server)))
