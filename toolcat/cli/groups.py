"""`toolcat groups`"""

from pathlib import Path

import click

from toolcat.cli.common import catalog_arguments, format_option, groups_option
from toolcat.cli.output import print_json, print_text, tell
from toolcat.groups.report import groups_json, groups_text, saving_note
from toolcat.project.grouping import current_groups, save_groups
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
    if write:
        saved = save_groups(workspace, groups_file)
        tell(saving_note(saved.path, saved.arrangement, is_new=saved.is_new))
        shown = saved.arrangement.groups
    else:
        shown = current_groups(workspace, groups_file)
    if output_format == "json":
        print_json(groups_json(shown))
    else:
        print_text(groups_text(shown))
