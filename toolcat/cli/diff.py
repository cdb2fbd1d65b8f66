"""`toolcat diff`"""

import click

from toolcat.cli.common import FAIL_LEVELS, catalog_arguments, fails_on, format_option
from toolcat.cli.output import print_json, print_text, tell
from toolcat.diff.growth import GrowthLimit
from toolcat.diff.report import breaks_callers, diff_json, diff_markdown, diff_text, over_limit
from toolcat.project.comparing import compare_paths, compare_with_ref
from toolcat.project.workspace import Workspace


@click.command()
@click.option("--against", "ref", metavar="GIT_REF", help="Compare with this branch, tag or commit.")
@format_option("text", "json", "markdown")
@click.option("--max-growth", metavar="N|N%", help="Exit 1 if full tokens and instructions grow by more than this.")
@click.option(
    "--fail-on",
    type=FAIL_LEVELS,
    default="never",
    show_default=True,
    help="The least severity of a new finding that exits 1.",
)
@click.option("--fail-on-breaking", is_flag=True, help="Exit 1 on a change that breaks callers.")
@click.option("--notes", is_flag=True, help="Show notes too.")
@catalog_arguments
def diff(
    workspace: Workspace,
    ref: str | None,
    output_format: str,
    max_growth: str | None,
    fail_on: str,
    fail_on_breaking: bool,
    notes: bool,
) -> None:
    """Show the change in tools, tokens and findings.

    \b
    toolcat diff OLD NEW                      two files or folders
    toolcat diff --against GIT_REF [PATH]...  the working tree and a commit
    """
    limit = None if max_growth is None else GrowthLimit.parse(max_growth)
    if ref is None:
        _require_two_paths(workspace.paths)
        comparison, overruns = compare_paths(workspace, limit)
    else:
        comparison, overruns = compare_with_ref(workspace, ref, limit)
    fails_as_breaking = fail_on_breaking and bool(comparison.breaking)
    if output_format == "json":
        print_json(diff_json(comparison, overruns))
    else:
        render = diff_text if output_format == "text" else diff_markdown
        print_text(render(comparison, overruns, show_notes=notes or fail_on == "note"))
    if output_format != "text":
        # These formats are usually redirected, and the log should still say why the run failed.
        for overrun in overruns:
            tell(over_limit(overrun))
        if fails_as_breaking:
            tell(breaks_callers(comparison))
    if overruns or fails_as_breaking or fails_on(comparison.new_findings, fail_on):
        raise click.exceptions.Exit(1)


def _require_two_paths(paths: tuple[str, ...]) -> None:
    if len(paths) != 2:
        raise click.UsageError("give OLD and NEW, or --against GIT_REF")
    if paths == ("-", "-"):
        raise click.UsageError("only one side can be standard input")
