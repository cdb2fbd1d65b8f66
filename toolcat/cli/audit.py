"""`toolcat audit`"""

import os
from dataclasses import replace
from pathlib import Path

import click

from toolcat.audit.actions import Invocation, plan_actions
from toolcat.audit.json_report import audit_json
from toolcat.audit.markdown_report import audit_markdown
from toolcat.audit.measuring import MissRates, audit_catalog
from toolcat.audit.text_report import audit_text
from toolcat.cli.common import catalog_arguments, encoding_option, output_option
from toolcat.cli.output import print_text, print_verbatim, tell
from toolcat.display.escaping import json_document
from toolcat.documents.files import refuse_to_overwrite, write_atomically
from toolcat.model import Catalog, Json
from toolcat.project.arranging import arrangement_of
from toolcat.project.validation import assumption_fault
from toolcat.project.workspace import Workspace, only_catalog
from toolcat.usage.tiers import read_usage

_FORMATS_BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json"}


@click.command()
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown", "html", "json"]),
    help="[default: by the extension of -o, else text]",
)
@output_option
@click.option("--usage", "usage_path", metavar="FILE", help="A log of tool calls, from which tiers are drawn.")
@click.option("--queries", "queries_path", metavar="FILE.jsonl", help="Measure the search's miss rate on these.")
@click.option("--semantic", is_flag=True, help="With --queries: measure semantic search too.")
@click.option("--price", type=float, metavar="DOLLARS", help="Per million input tokens. [default: 3]")
@click.option("--context-window", type=int, metavar="TOKENS", help="[default: 200000]")
@click.option("--assume", multiple=True, metavar="NAME=NUMBER", help="Change a constant of the cost model.")
@encoding_option
@catalog_arguments
def audit(
    workspace: Workspace,
    output_format: str | None,
    output: str,
    usage_path: str | None,
    queries_path: str | None,
    semantic: bool,
    price: float | None,
    context_window: int | None,
    assume: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Show what a catalog costs, how to load it, and what to do first."""
    if semantic and not queries_path:
        raise click.UsageError("--semantic needs --queries, which says what should be found")
    flagged = {"price": price, "context-window": context_window}
    assumed = _assumed([*assume, *(f"{name}={value}" for name, value in flagged.items() if value is not None)])
    workspace, catalog = _one_catalog(workspace)
    settings, tokenizer = workspace.settings(catalog), workspace.tokenizer(encoding)
    assumptions = settings.assumptions._replace(**assumed)
    usage = read_usage(usage_path, catalog) if usage_path else None
    misses = _miss_rates(catalog, queries_path, semantic=semantic) if queries_path else None
    audited = audit_catalog(
        catalog, arrangement_of(workspace, catalog), settings, settings.index, assumptions, tokenizer, usage, misses
    )
    counting, logged = (("--encoding", encoding) if encoding else ()), (("--usage", usage_path) if usage_path else ())
    document = audit_json(audited, plan_actions(audited, Invocation(workspace.arguments, counting, logged), tokenizer))
    output_format = output_format or _FORMATS_BY_SUFFIX.get(Path(output).suffix.lower(), "text")
    if output == "-":
        (print_verbatim if output_format in ("json", "html") else print_text)(_render(document, output_format))
    else:
        refuse_to_overwrite(Path(output), [*catalog.sources, *filter(None, (usage_path, queries_path))])
        write_atomically(Path(output), click.unstyle(_render(document, output_format)))
        tell(f"Wrote {output}.")


def _assumed(settings: list[str]) -> dict[str, Json]:
    assumed = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        try:
            number = float(text)
        except ValueError:
            raise click.UsageError(f"--assume takes NAME=NUMBER, not `{setting}`") from None
        value = int(number) if number.is_integer() else number
        if fault := assumption_fault(name.strip().replace("_", "-"), value):
            raise click.UsageError(fault)
        assumed[name.strip().replace("-", "_")] = value
    return assumed


def _one_catalog(workspace: Workspace) -> tuple[Workspace, Catalog]:
    """Servers that were merely found are audited together, as an agent that used them all would load them."""
    catalogs = workspace.load_whole()
    if len(catalogs) == 1 or workspace.project.catalogs:
        return workspace, only_catalog(catalogs)
    paths = dict.fromkeys(Path(os.path.relpath(home)).as_posix() for catalog in catalogs for home in catalog.homes)
    workspace = replace(workspace, paths=tuple(paths))
    return workspace, workspace.load().catalogs[0]


def _miss_rates(catalog: Catalog, path: str, *, semantic: bool) -> MissRates:
    from toolcat.cli.search import DEFAULT_MODEL, load_embedder
    from toolcat.search.evaluation import measure, run_queries
    from toolcat.search.queries import read_queries
    from toolcat.search.ranking import Searcher

    queries, rates = read_queries(path), []
    for embedder in [None, *([load_embedder(DEFAULT_MODEL)] if semantic else [])]:
        metrics = measure(run_queries(Searcher(catalog.distinct_tools, embedder=embedder), queries))
        rates.append(1 - metrics.hit_at_5 if metrics else None)
    return MissRates(*rates)


def _render(document: Json, output_format: str) -> str:
    if output_format == "html":
        from toolcat.audit.html.page import audit_html

        return audit_html(document)
    return {"text": audit_text, "markdown": audit_markdown, "json": json_document}[output_format](document)
