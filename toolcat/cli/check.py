"""`toolcat check`"""

from pathlib import Path

import click

from toolcat.analysis.targets import known_targets
from toolcat.cli.common import catalog_arguments, format_option, load, rules_option, split_commas, stop_on_errors
from toolcat.cli.output import print_json, print_text
from toolcat.config.settings import Settings
from toolcat.engine.linting import lint
from toolcat.model import Severity
from toolcat.report.findings import CheckResult, findings_json, findings_text
from toolcat.text.tokens import Tokenizer


@click.command()
@format_option("text", "json")
@click.option("--select", multiple=True, metavar="RULES", help="Run only these rules (comma-separated).")
@click.option("--ignore", multiple=True, metavar="RULES", help="Skip these rules.")
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="TARGETS",
    help="Clients and providers whose limits are errors, such as openai,claude-code.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "note", "never"]),
    default="warning",
    show_default=True,
    help="The least severity that exits 1.",
)
@click.option("--notes", is_flag=True, help="Show notes too.")
@click.option("--all", "unabridged", is_flag=True, help="List every member of a shared fault.")
@rules_option
@catalog_arguments
def check(
    paths: tuple[str, ...],
    catalog_name: str | None,
    isolated: bool,
    output_format: str,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    targets: tuple[str, ...],
    fail_on: str,
    notes: bool,
    unabridged: bool,
    rule_folders: tuple[Path, ...],
) -> None:
    """Lint a catalog.

    A PATH is a file, a folder, or - for standard input; together they are one catalog. With none, toolcat finds
    the repository's tool definitions and checks each server.
    """
    settings = Settings(
        select=split_commas(select),
        ignore=split_commas(ignore),
        targets=known_targets(split_commas(targets)),
        rule_folders=rule_folders,
    )
    loaded = load(paths, catalog_name)
    tokenizer = Tokenizer(settings.encoding)
    result = CheckResult(
        sum(len(catalog.tools) for catalog in loaded.catalogs),
        [finding for catalog in loaded.catalogs for finding in lint(catalog, settings, tokenizer)],
        {path: source for catalog in loaded.catalogs for path, source in catalog.sources.items()},
        [str(error) for error in loaded.errors],
    )
    if loaded.catalogs and output_format == "json":
        print_json(findings_json(result))
    elif loaded.catalogs:
        print_text(findings_text(result, show_notes=notes or fail_on == "note", unabridged=unabridged))
    stop_on_errors(loaded.errors)
    if fail_on != "never" and any(each.severity.rank >= Severity(fail_on).rank for each in result.findings):
        raise click.exceptions.Exit(1)
