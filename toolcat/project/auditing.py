"""Audits a workspace's catalog, with its settings, its groups and any log or queries."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from toolcat.audit.actions import Action, Invocation, Serving, plan_actions
from toolcat.audit.measuring import Audit, MissRates, audit_catalog
from toolcat.documents.files import relative_path
from toolcat.model import VISIBLE_FIELDS, Catalog, Json, Tool, compact_json
from toolcat.project.arranging import arrangement_of, warn_of_repeated_names
from toolcat.project.catalogs import covers_project
from toolcat.project.curation import Curations
from toolcat.project.searching import DEFAULT_MODEL, Progress, miss_rate, no_progress
from toolcat.project.serving import offer_of
from toolcat.project.workspace import Workspace, only_catalog, together
from toolcat.search.queries import read_queries
from toolcat.tokens.tokenizer import Tokenizer
from toolcat.usage.log_files import log_files
from toolcat.usage.tiers import read_usage

_CLIENT_FILES = (".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json")


class AuditResult(NamedTuple):
    audit: Audit
    actions: list[Action]
    inputs: list[str]
    """The files that were read, which a report must not replace."""
    invocation: Invocation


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
    is_whole = covers_project(workspace.project, workspace.paths, workspace.catalog_name) or not workspace.project.file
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
        paster=None if workspace.project.isolated else Curations(workspace.project).paster(catalog, is_whole=is_whole),
        serving=_serving(workspace, catalog, tokenizer),
    )
    inputs = [*catalog.sources, *log_files(usage_path), *filter(None, [queries_path])]
    return AuditResult(audit, plan_actions(audit, invocation, tokenizer), inputs, invocation)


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


def _serving(workspace: Workspace, catalog: Catalog, tokenizer: Tokenizer) -> Serving | None:
    """Return the next step to serving a catalog, or None if `serve` could not run most of its tools."""
    project = workspace.project
    listed = [tool for tool in catalog.tools if tool.format == "mcp"]
    runnable = {endpoint.name for endpoint, _ in project.snapshots}
    served = {tool for tool in listed if tool.server.name in runnable}
    if 2 * len(served) > len(catalog.tools):
        name = catalog.name if len(project.catalogs) > 1 and catalog.name in project.catalogs else None
        arguments = replace(workspace, paths=(), catalog_name=name).arguments
        tokens = _listed_tokens(workspace, catalog, served, tokenizer)
        return Serving(["serve", *arguments], served, tokens, "have your client run this in place of the servers")
    found = (path.as_posix() for path in map(project.path, _CLIENT_FILES) if path.is_file())
    client_file = next(found, None)
    # A bare list of tools may have been written by hand, unless a client here runs servers.
    saved = {tool for tool in listed if tool.is_snapshot_only or (client_file and not tool.has_source)}
    if 2 * len(saved) <= len(catalog.tools) or "-" in workspace.paths:
        return None
    then = "after this command, run `toolcat snapshot` and give your client the printed entry"
    if not client_file:
        then = f"FILE is your client's list of servers; {then}"
    return Serving(
        ["init", "--client-config", client_file or "FILE"],
        saved,
        _listed_tokens(workspace, catalog, saved, tokenizer),
        then,
    )


def _listed_tokens(workspace: Workspace, catalog: Catalog, tools: set[Tool], tokenizer: Tokenizer) -> int:
    """Return the tokens of what `serve` would list, if it ran these tools' servers."""
    quiet = replace(workspace, warn=lambda _: None)
    offer = offer_of(quiet, [catalog], {tool.server.name for tool in tools}, "index")
    visible = ({key: each[key] for key in VISIBLE_FIELDS if key in each} for each in offer.definitions)
    return sum(tokenizer.count_each(map(compact_json, visible)))


def _miss_rates(catalog: Catalog, path: str, semantic: bool, progress: Progress) -> MissRates:
    queries = read_queries(path)
    return MissRates(
        lexical=miss_rate(catalog, queries),
        semantic=miss_rate(catalog, queries, DEFAULT_MODEL, progress) if semantic else None,
    )
