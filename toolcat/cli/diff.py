"""`toolcat diff`"""

from dataclasses import replace

import click

from toolcat.cli.common import FAIL_LEVELS, catalog_arguments, fails_on, format_option
from toolcat.cli.output import print_json, print_text, tell
from toolcat.diff.comparison import GrowthLimit, compare
from toolcat.diff.matching import match_catalogs
from toolcat.diff.report import diff_json, diff_markdown, diff_text, over_limit
from toolcat.errors import raise_if_any
from toolcat.model import Catalog
from toolcat.project.workspace import Workspace


@click.command()
@click.option("--against", "ref", metavar="GIT_REF", help="Compare with this branch, tag or commit.")
@format_option("text", "json", "markdown")
@click.option("--max-growth", metavar="N|N%", help="Exit 1 if full tokens grow by more than this.")
@click.option(
    "--fail-on",
    type=FAIL_LEVELS,
    default="never",
    show_default=True,
    help="The least severity of a new finding that exits 1.",
)
@click.option("--notes", is_flag=True, help="Show notes too.")
@catalog_arguments
def diff(
    workspace: Workspace, ref: str | None, output_format: str, max_growth: str | None, fail_on: str, notes: bool
) -> None:
    """Show the change in tools, tokens and findings.

    \b
    toolcat diff OLD NEW                      two files or folders
    toolcat diff --against GIT_REF [PATH]...  the working tree and a commit
    """
    limit = None if max_growth is None else GrowthLimit.parse(max_growth)
    pairs = _two_paths(workspace) if ref is None else _against(workspace, ref)
    comparison = compare(pairs, workspace.settings)
    if limit:
        overruns = limit.overruns(comparison.old, comparison.new)
    else:
        overruns = [
            overrun
            for name, old, new in comparison.catalogs
            if (configured := workspace.project.settings(name).max_growth)
            for overrun in GrowthLimit.parse(configured).overruns(old, new, name if len(pairs) > 1 else "")
        ]
    if output_format == "json":
        print_json(diff_json(comparison, overruns))
    else:
        render = diff_text if output_format == "text" else diff_markdown
        print_text(render(comparison, overruns, show_notes=notes or fail_on == "note"))
    if output_format != "text":
        # These formats are usually redirected, and the log should still say why the run failed.
        for overrun in overruns:
            tell(over_limit(overrun))
    if overruns or fails_on(comparison.new_findings, fail_on):
        raise click.exceptions.Exit(1)


def _two_paths(workspace: Workspace) -> list[tuple[Catalog, Catalog]]:
    if len(workspace.paths) != 2:
        raise click.UsageError("give OLD and NEW, or --against GIT_REF")
    if workspace.paths == ("-", "-"):
        raise click.UsageError("only one side can be standard input")
    old, new = (replace(workspace, paths=(path,)).load_one() for path in workspace.paths)
    return [(old, new)]


def _against(workspace: Workspace, ref: str) -> list[tuple[Catalog, Catalog]]:
    from toolcat.project.history import load_at_ref

    new = workspace.load_whole()
    old = load_at_ref(ref, workspace.project, workspace.paths, workspace.catalog_name, new)
    raise_if_any(old.errors)
    if workspace.paths and old.catalogs:
        return [(old.catalogs[0], new[0])]
    pairs = match_catalogs(old.catalogs, new)
    return [(before, after) for before, after in pairs if after.tools or not workspace.catalog_name]
