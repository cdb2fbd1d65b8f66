"""`toolcat check`"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click

from toolcat.cli.common import FAIL_LEVELS, catalog_arguments, fails_on, format_option, rules_option, split_commas
from toolcat.cli.output import print_json, print_text, print_verbatim, report_warning, tell
from toolcat.display.escaping import json_rows
from toolcat.display.wording import listing, plural, quoted
from toolcat.documents.files import refuse_to_overwrite, write_atomically
from toolcat.errors import raise_if_any
from toolcat.linting import baseline as baselines
from toolcat.linting.findings import with_unique_fingerprints
from toolcat.linting.reporters.findings import CheckResult, findings_json, findings_text
from toolcat.linting.rules import load_rules
from toolcat.linting.running import chosen_rules, lint
from toolcat.model import Catalog
from toolcat.project.settings import Settings
from toolcat.project.workspace import Workspace
from toolcat.targets.limits import known_targets


@click.command()
@format_option("text", "json", "sarif", "github", "gitlab")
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
    type=FAIL_LEVELS,
    help="The least severity that exits 1. [default: warning]",
)
@click.option("--notes", is_flag=True, help="Show notes too.")
@click.option("--all", "unabridged", is_flag=True, help="List every member of a shared fault.")
@click.option("--baseline", type=Path, metavar="FILE", help="Report only findings that this file lacks.")
@click.option("--write-baseline", type=Path, metavar="FILE", help="Accept today's findings, and save them here.")
@rules_option
@catalog_arguments
def check(
    workspace: Workspace,
    output_format: str,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    targets: tuple[str, ...],
    fail_on: str | None,
    notes: bool,
    unabridged: bool,
    baseline: Path | None,
    write_baseline: Path | None,
    rule_folders: tuple[Path, ...],
) -> None:
    """Lint a catalog.

    A PATH is a file, a folder, or - for standard input; together they are one catalog. With none, toolcat checks
    the configured catalogs, or else each server whose tools the repository holds.
    """

    def settings_for(catalog: Catalog | None) -> Settings:
        configured = workspace.settings(catalog)
        return replace(
            configured,
            select=split_commas(select) or configured.select,
            ignore=(*split_commas(ignore), *(set(configured.ignore) - set(split_commas(select)))),
            targets=known_targets(split_commas(targets)) or configured.targets,
            rule_folders=tuple(dict.fromkeys((*configured.rule_folders, *rule_folders))),
        )

    settings, loaded, tokenizer = settings_for(None), workspace.load(), workspace.tokenizer()
    findings = [finding for catalog in loaded.catalogs for finding in lint(catalog, settings_for(catalog), tokenizer)]
    result = CheckResult(
        sum(len(catalog.tools) for catalog in loaded.catalogs),
        with_unique_fingerprints(findings),
        {path: source for catalog in loaded.catalogs for path, source in catalog.sources.items()},
        [str(error) for error in loaded.errors],
    )
    # Only what was checked can show that an entry is no longer needed.
    is_whole = not loaded.errors and not workspace.catalog_name and not (workspace.paths and workspace.project.catalogs)
    ran = {rule.id for rule in chosen_rules(load_rules(settings.rule_folders), settings)}
    if write_baseline:
        raise_if_any(loaded.errors)
        _write_baseline(write_baseline, result, ran if is_whole else set(), is_configured=bool(settings.baseline))
    if path := write_baseline or baseline or settings.baseline:
        result = _apply_baseline(path, result, ran if is_whole else set(), named_files=bool(workspace.paths))
    fail_on = fail_on or settings.fail_on
    if loaded.catalogs or output_format != "text":
        _print(result, output_format, settings, show_notes=notes or fail_on == "note", unabridged=unabridged)
    raise_if_any(loaded.errors)
    if fails_on(result.findings, fail_on):
        raise click.exceptions.Exit(1)


def _write_baseline(path: Path, result: CheckResult, replaced_rules: set[str], *, is_configured: bool) -> None:
    refuse_to_overwrite(path, result.sources)
    entries = baselines.entries_of(result.findings)
    if path.is_file() and path.stat().st_size:
        unneeded = baselines.sift(result.findings, baselines.read_baseline(path)).unneeded
        entries += [entry for entry in unneeded if entry.rule not in replaced_rules]
    write_atomically(path, baselines.baseline_text(entries))
    hint = "" if is_configured else f' To use it, pass --baseline or configure `baseline = "{path.as_posix()}"`.'
    tell(f"Wrote {path}, which accepts {plural(len(result.findings), 'finding')}.{hint}")


def _apply_baseline(path: Path, result: CheckResult, checked_rules: set[str], *, named_files: bool) -> CheckResult:
    new, accepted, unneeded = baselines.sift(result.findings, baselines.read_baseline(path))
    unneeded = [entry for entry in unneeded if entry.rule in checked_rules]
    if unneeded:
        count = "1 entry is" if len(unneeded) == 1 else f"{len(unneeded):,} entries are"
        advice = "if these files are the whole catalog, " * named_files + "--write-baseline drops them"
        report_warning(f"{path}: {count} no longer needed ({_described(unneeded)}); {advice}")
    return replace(result, findings=new, accepted=accepted, unneeded=unneeded)


def _described(entries: Iterable[baselines.Entry]) -> str:
    return listing((f"{each.rule} for {quoted(each.tools, 2) or 'the catalog'}" for each in entries), 3)


def _print(result: CheckResult, output_format: str, settings: Settings, *, show_notes: bool, unabridged: bool) -> None:
    if output_format == "text":
        print_text(findings_text(result, show_notes=show_notes, unabridged=unabridged))
    elif output_format == "sarif":
        from toolcat.linting.reporters.sarif import sarif_document

        print_json(sarif_document(result, load_rules(settings.rule_folders)))
    elif output_format == "github":
        from toolcat.linting.reporters.github import github_annotations

        print_verbatim(github_annotations(result, show_notes=show_notes))
    elif not result.tools:
        # An empty report would read as a pass.
        return
    elif output_format == "gitlab":
        from toolcat.linting.reporters.gitlab import gitlab_report

        print_json(gitlab_report(result))
    else:
        print_verbatim(json_rows(findings_json(result)))
