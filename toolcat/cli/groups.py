"""`toolcat groups`"""

from pathlib import Path

import click

from toolcat.cli.arranging import arrangement_of, default_file, groups_option
from toolcat.cli.common import catalog_arguments, format_option, load_whole, only_catalog
from toolcat.cli.output import print_json, print_text, tell
from toolcat.errors import ToolcatError
from toolcat.index.saved_groups import Arrangement, arrange, new_file, updated_file
from toolcat.model import Catalog
from toolcat.report.groups import groups_json, groups_text
from toolcat.source.files import write_atomically
from toolcat.text.words import listing, quoted


@click.command()
@format_option("text", "json")
@click.option("--write", is_flag=True, help="Save the groups for you to edit, or bring the saved ones up to date.")
@groups_option
@catalog_arguments
def groups(
    paths: tuple[str, ...],
    catalog_name: str | None,
    isolated: bool,
    output_format: str,
    write: bool,
    groups_file: Path | None,
) -> None:
    """Propose named groups of tools, or show the saved ones."""
    catalog = only_catalog(load_whole(paths, catalog_name))
    if write:
        arrangement = _save(catalog, groups_file or default_file("toolcat-groups.toml", catalog))
    else:
        arrangement = arrangement_of(catalog, groups_file, isolated=isolated)
    if output_format == "json":
        print_json(groups_json(arrangement.groups))
    else:
        print_text(groups_text(arrangement.groups))


def _save(catalog: Catalog, path: Path) -> Arrangement:
    if not path.exists():
        arrangement = arrange(catalog)
        write_atomically(path, new_file(catalog, arrangement.groups))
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
