"""Audits a workspace's catalog, with its settings, its groups and any log or queries."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from toolcat.audit.actions import Action, Invocation, plan_actions
from toolcat.audit.measuring import Audit, MissRates, audit_catalog
from toolcat.documents.files import relative_path
from toolcat.model import Catalog, Json
from toolcat.project.arranging import arrangement_of, warn_of_repeated_names
from toolcat.project.searching import DEFAULT_MODEL, Progress, miss_rate, no_progress
from toolcat.project.workspace import Workspace, only_catalog, together
from toolcat.search.queries import read_queries
from toolcat.usage.tiers import read_usage


class AuditResult(NamedTuple):
    audit: Audit
    actions: list[Action]
    inputs: list[str]
    """The files that were read, which a report must not replace."""


def audit_workspace(
    workspace: Workspace,
    *,
    assumed: Mapping[str, Json] | None = None,
    encoding: str | None = None,
    usage_path: str | None = None,
    queries_path: str | None = None,
    semantic: bool = False,
    progress: Progress = no_progress,
) -> AuditResult:
    """Measure the catalog and plan what to do first. `assumed` overrides fields of the configured assumptions."""
    workspace, catalog = _audited_catalog(workspace)
    warn_of_repeated_names(workspace, catalog)
    settings, tokenizer = workspace.settings(catalog), workspace.tokenizer(encoding)
    assumptions = settings.assumptions._replace(**(assumed or {}))
    usage = read_usage(usage_path, catalog) if usage_path else None
    misses = _miss_rates(catalog, queries_path, semantic, progress) if queries_path else None
    arrangement = arrangement_of(workspace, catalog)
    audit = audit_catalog(catalog, arrangement, settings, settings.index, assumptions, tokenizer, usage, misses)
    invocation = Invocation(
        inputs=workspace.arguments,
        counting=("--encoding", encoding) if encoding else (),
        usage=("--usage", usage_path) if usage_path else (),
    )
    inputs = [*catalog.sources, *filter(None, (usage_path, queries_path))]
    return AuditResult(audit, plan_actions(audit, invocation, tokenizer), inputs)


def _audited_catalog(workspace: Workspace) -> tuple[Workspace, Catalog]:
    """Return the catalog to audit, and a workspace whose arguments give other commands the same tools.

    Servers that were merely found are audited together, as an agent that used them all would load them.
    """
    catalogs = workspace.load_whole(finds_source=True)
    if len(catalogs) == 1 or workspace.project.catalogs:
        return workspace, only_catalog(catalogs)
    catalog = together(catalogs)
    paths = tuple(relative_path(path).as_posix() for path in catalog.homes)
    return replace(workspace, paths=paths), catalog


def _miss_rates(catalog: Catalog, path: str, semantic: bool, progress: Progress) -> MissRates:
    queries = read_queries(path)
    return MissRates(
        lexical=miss_rate(catalog, queries),
        semantic=miss_rate(catalog, queries, DEFAULT_MODEL, progress) if semantic else None,
    )
