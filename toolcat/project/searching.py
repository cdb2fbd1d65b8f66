"""Runs searches over a workspace's catalog, as `toolcat search` and the audit do."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from toolcat.display.wording import plural
from toolcat.errors import unknown
from toolcat.groups.saved import Arrangement
from toolcat.model import Catalog, Tool
from toolcat.project.arranging import arrangement_of, warn_of_repeated_names
from toolcat.project.vocabulary import saved_arrangement, vocabulary_of
from toolcat.project.workspace import Workspace
from toolcat.search.evaluation import Outcome, measure, run_queries, unknown_tools
from toolcat.search.queries import Query, read_queries
from toolcat.search.ranking import Searcher
from toolcat.search.report import SearchReport
from toolcat.search.vocabulary import Synonyms, Vocabulary

if TYPE_CHECKING:
    from toolcat.search.semantic import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MOST_WARNINGS = 10

Item = TypeVar("Item")


class Progress(Protocol):
    """Yields the items of some slow work, and may show how far it has come."""

    def __call__(self, items: Collection[Item], label: str) -> Iterable[Item]: ...


def no_progress(items: Collection[Item], label: str) -> Iterable[Item]:
    return items


def search_workspace(
    workspace: Workspace,
    texts: Sequence[str] = (),
    queries_path: str | None = None,
    *,
    model: str | None = None,
    lines_only: bool = False,
    progress: Progress = no_progress,
) -> SearchReport:
    """Search for each query of a file, or else for each text. With a model, meaning counts as well as words."""
    queries = read_queries(queries_path) if queries_path else [Query(text) for text in texts]
    catalog = workspace.load_one()
    warn_of_repeated_names(workspace, catalog)
    missing = unknown_tools(catalog.tools, queries)
    _warn_of_unknown(workspace, catalog, missing, queries_path)
    embedder = _load_embedder(model, progress)
    # Proposing groups takes seconds, and only lines need them.
    arrangement = arrangement_of(workspace, catalog) if lines_only else saved_arrangement(workspace, catalog)
    vocabulary = vocabulary_of(workspace, catalog, arrangement)

    def run(lines: Mapping[Tool, str] | None) -> list[Outcome]:
        searcher = Searcher(catalog.distinct_tools, lines, embedder, vocabulary)
        return run_queries(searcher, progress(queries, "Searching"))

    full_text = run(None)
    if not lines_only:
        return SearchReport(full_text, model, unknown_tools=list(missing))
    lines = _index_lines(catalog, arrangement, vocabulary.synonyms)
    return SearchReport(run(lines), model, lines, full_text, list(missing))


def failed_minimums(report: SearchReport, minimums: Mapping[str, float]) -> dict[str, float]:
    """Return each metric that does not reach its minimum, with its value."""
    metrics = measure(report.outcomes)
    if metrics is None:
        return {}
    # Written with `not`, so that nothing reaches a minimum of NaN.
    return {name: getattr(metrics, name) for name, least in minimums.items() if not getattr(metrics, name) >= least}


def miss_rate(
    catalog: Catalog,
    queries: Sequence[Query],
    model: str | None = None,
    progress: Progress = no_progress,
    vocabulary: Vocabulary | None = None,
) -> float | None:
    """Return the share of queries whose first five results lack an expected tool; None if no query expects one."""
    searcher = Searcher(catalog.distinct_tools, embedder=_load_embedder(model, progress), vocabulary=vocabulary)
    metrics = measure(run_queries(searcher, queries))
    return 1 - metrics.hit_at_5 if metrics else None


def _load_embedder(model: str | None, progress: Progress) -> "Embedder | None":
    if not model:
        return None
    from toolcat.search.embedding import OnnxEmbedder

    return OnnxEmbedder(model, partial(progress, label="Embedding"))


def _index_lines(catalog: Catalog, arrangement: Arrangement, synonyms: Synonyms) -> dict[Tool, str]:
    from toolcat.index.building import build_index

    index = build_index(catalog, arrangement, detail="lines", synonyms=synonyms)
    return {entry.tool: entry.line for entry in index.entries}


def _warn_of_unknown(
    workspace: Workspace, catalog: Catalog, missing: Mapping[str, Sequence[Query]], path: str | None
) -> None:
    for name in list(missing)[:_MOST_WARNINGS]:
        workspace.warn(f"{path}:{missing[name][0].line}: {unknown('tool', name, (tool.id for tool in catalog.tools))}")
    if len(missing) > _MOST_WARNINGS:
        workspace.warn(f"and {plural(len(missing) - _MOST_WARNINGS, 'more unknown tool')}, which --format json lists")
