"""`toolcat groups`"""

from pathlib import Path

import click

from toolcat.cli.common import catalog_arguments, format_option, groups_option
from toolcat.cli.output import print_json, print_text, tell
from toolcat.display.wording import listing, quoted
from toolcat.documents.files import write_atomically
from toolcat.errors import ToolcatError
from toolcat.groups.report import groups_json, groups_text
from toolcat.groups.saved import Arrangement, arrange, new_file, updated_file
from toolcat.index.boilerplate import find_boilerplate
from toolcat.index.lines import read_prose
from toolcat.model import Catalog
from toolcat.project.arranging import arrangement_of, groups_path
from toolcat.project.workspace import Workspace


@click.command()
@format_option("text", "json")
@click.option("--write", is_flag=True, help="Save the groups for you to edit, or bring the saved ones up to date.")
@groups_option
@catalog_arguments
def groups(
    workspace: Workspace,
    output_format: str,
    write: bool,
    groups_file: Path | None,
) -> None:
    """Propose named groups of tools, or show the saved ones."""
    catalog = workspace.load_one()
    if write:
        arrangement = _save(catalog, groups_file or groups_path(workspace, catalog))
    else:
        arrangement = arrangement_of(workspace, catalog, groups_file)
    if output_format == "json":
        print_json(groups_json(arrangement.groups))
    else:
        print_text(groups_text(arrangement.groups))


def _save(catalog: Catalog, path: Path) -> Arrangement:
    if not path.exists():
        arrangement = arrange(catalog)
        write_atomically(
            path, new_file(arrangement.groups, sorted(find_boilerplate(read_prose(catalog.distinct_tools))))
        )
        tell(f"Wrote {path}. Edit it freely: from now on it decides the groups.")
        return arrangement
    arrangement = arrange(catalog, path)
    if arrangement.dropped and catalog.partial:
        raise ToolcatError(
            f"the list of tools is partial, so {path} would lose tools that still exist; nothing written"
        )
    changes = []
    if arrangement.placed:
        changes.append("placed " + listing(f"`{tool.id}` in {home}" for tool, home in arrangement.placed.items()))
    if arrangement.dropped:
        changes.append(f"dropped {quoted(arrangement.dropped)}")
    if changes:
        write_atomically(path, updated_file(path, arrangement))
    tell(f"Updated {path}: {'; '.join(changes)}." if changes else f"{path} is up to date.")
    return arrangement
