"""`toolcat search`"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from toolcat.cli.common import Command, catalog_arguments, format_option
from toolcat.cli.output import print_json, print_text, report_warning, tell
from toolcat.cli.progress import progress
from toolcat.display.wording import plural
from toolcat.errors import unknown
from toolcat.model import Catalog, Tool
from toolcat.project.workspace import Workspace
from toolcat.search.evaluation import Metrics, Outcome, measure, run_queries, unknown_tools
from toolcat.search.queries import Query, read_queries
from toolcat.search.ranking import Searcher
from toolcat.search.report import METRIC_LABELS, SearchReport, search_json, search_text

if TYPE_CHECKING:
    from toolcat.search.semantic import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MOST_WARNINGS = 10


def _threshold_option(flag: str, metric: str) -> Callable[[Command], Command]:
    text = f"Exit 1 if {METRIC_LABELS[metric]} is below this."
    return click.option(flag, metric, type=click.FloatRange(0, 1), metavar="SHARE", help=text)


@click.command()
@click.option("-q", "--query", "texts", multiple=True, metavar="TEXT", help="What to search for. Repeatable.")
@click.option("--queries", "queries_path", metavar="FILE.jsonl", help='Measure against lines of {"query", "tools"}.')
@click.option("--index-lines", "lines_only", is_flag=True, help="Search only names and index lines, and compare.")
@click.option("--semantic", is_flag=True, help="Also match by meaning. The first use downloads a model.")
@click.option("--model", metavar="ID|FOLDER", help=f"The ONNX model for --semantic. [default: {DEFAULT_MODEL}]")
@_threshold_option("--min-hit1", "hit_at_1")
@_threshold_option("--min-hit5", "hit_at_5")
@_threshold_option("--min-ndcg", "ndcg_at_5")
@format_option("text", "json")
@catalog_arguments
def search(
    workspace: Workspace,
    output_format: str,
    texts: tuple[str, ...],
    queries_path: str | None,
    lines_only: bool,
    semantic: bool,
    model: str | None,
    **thresholds: float | None,
) -> None:
    """Show what an agent's search would find, or measure it against your own queries."""
    minimums = {metric: least for metric, least in thresholds.items() if least is not None}
    if bool(texts) == bool(queries_path):
        raise click.UsageError("give either -q TEXT or --queries FILE.jsonl")
    if not all(map(str.strip, texts)):
        raise click.UsageError("-q needs some text")
    if minimums and not queries_path:
        raise click.UsageError("a threshold needs --queries, which says what should be found")
    if model and not semantic:
        raise click.UsageError("--model needs --semantic")
    queries = read_queries(queries_path) if queries_path else [Query(text) for text in texts]
    catalog = workspace.load_one()
    missing = unknown_tools(catalog.tools, queries)
    _warn_of_unknown(missing, catalog, queries_path)
    model = (model or DEFAULT_MODEL) if semantic else None
    embedder = load_embedder(model) if model else None

    def run(lines: Mapping[Tool, str] | None) -> list[Outcome]:
        return run_queries(Searcher(catalog.distinct_tools, lines, embedder), progress(queries, "Searching"))

    report = SearchReport(run(None), model, unknown_tools=list(missing))
    if lines_only:
        from toolcat.index.building import build_index
        from toolcat.project.arranging import arrangement_of

        index = build_index(catalog, arrangement_of(workspace, catalog), detail="lines")
        lines = {entry.tool: entry.line for entry in index.entries}
        report = report._replace(outcomes=run(lines), lines=lines, full_text=report.outcomes)
    if output_format == "json":
        print_json(search_json(report))
    else:
        print_text(search_text(report))
    if metrics := measure(report.outcomes):
        _enforce(minimums, metrics)


def load_embedder(model: str) -> "Embedder":
    from toolcat.search.embedding import OnnxEmbedder

    return OnnxEmbedder(model, partial(progress, label="Embedding"))


def _warn_of_unknown(missing: Mapping[str, Sequence[Query]], catalog: Catalog, path: str | None) -> None:
    for name in list(missing)[:_MOST_WARNINGS]:
        report_warning(f"{path}:{missing[name][0].line}: {unknown('tool', name, (tool.id for tool in catalog.tools))}")
    if len(missing) > _MOST_WARNINGS:
        report_warning(f"and {plural(len(missing) - _MOST_WARNINGS, 'more unknown tool')}, which --format json lists")


def _enforce(minimums: Mapping[str, float], metrics: Metrics) -> None:
    failed = [metric for metric, least in minimums.items() if not getattr(metrics, metric) >= least]
    for metric in failed:
        tell(f"{METRIC_LABELS[metric]} is {getattr(metrics, metric):g}, below the minimum of {minimums[metric]:g}")
    if failed:
        raise click.exceptions.Exit(1)
