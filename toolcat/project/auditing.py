"""Audits a workspace's catalog, with its settings, its groups and any log or queries."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from toolcat.audit import conversations
from toolcat.audit.actions import Action, Invocation, Serving
from toolcat.audit.measuring import Audit, Findings, audit_catalog
from toolcat.audit.planning import plan_actions
from toolcat.audit.pricing import MissRates, Pricer
from toolcat.audit.setups import LibraryRoute, Route, ServeRoute
from toolcat.documents.files import relative_path
from toolcat.index.settings import IndexSettings
from toolcat.linting.baseline_file import read_baseline
from toolcat.linting.baseline_updates import AppliedBaseline, LintRun
from toolcat.model import Catalog, Json
from toolcat.project.arranging import arrangement_of, warn_of_repeated_names
from toolcat.project.catalogs import covers_project
from toolcat.project.checking import CheckFlags, check_loaded, known_rules
from toolcat.project.curation import Curations
from toolcat.project.loading import Loaded
from toolcat.project.searching import DEFAULT_MODEL, Progress, miss_rate, no_progress
from toolcat.project.serving import offer_of
from toolcat.project.settings import Settings
from toolcat.project.vocabulary import vocabulary_of
from toolcat.project.workspace import Workspace, only_catalog, together
from toolcat.runtime.serving.offer import Offer
from toolcat.search.queries import Query, read_queries
from toolcat.search.vocabulary import Vocabulary
from toolcat.targets.limits import known_targets
from toolcat.tokens.counting import counts_of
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
    paths: list[str]
    """As the steps' commands name them."""


def audit_workspace(
    workspace: Workspace,
    *,
    assumed: Mapping[str, Json] | None = None,
    targets: Iterable[str] = (),
    encoding: str | None = None,
    usage_path: str | None = None,
    queries_path: str | None = None,
    semantic: bool = False,
    progress: Progress = no_progress,
) -> AuditResult:
    """Measure the catalog and plan what to do first. `assumed` and `targets` override what is configured."""
    typed_targets = known_targets(targets)
    is_whole = covers_project(workspace.project, workspace.paths, workspace.catalog_name) or not workspace.project.file
    workspace, catalog = _audited_catalog(workspace)
    warn_of_repeated_names(workspace, catalog)
    settings, tokenizer = workspace.settings(catalog), workspace.tokenizer(encoding)
    assumptions, counts = settings.assumptions._replace(**(assumed or {})), counts_of(catalog, tokenizer)

    usage = read_usage(usage_path, catalog) if usage_path else None
    queries = read_queries(queries_path) if queries_path else []
    if usage_path and usage:
        sample = conversations.from_log(usage_path, usage, catalog, assumptions.calls)
    else:
        asked = conversations.from_queries(queries, catalog, assumptions.calls)
        sample = asked or conversations.from_catalog(counts, catalog, assumptions.calls)

    arrangement = arrangement_of(workspace, catalog)
    vocabulary = vocabulary_of(workspace, catalog, arrangement)
    library = LibraryRoute(catalog, arrangement, settings.index, tokenizer, vocabulary.synonyms)
    serving, servers = _serving(workspace, catalog)
    route = _serve_route(workspace, catalog, servers, tokenizer) if serving else library
    pricer = Pricer(library, route, sample, counts, assumptions, typed_targets or settings.targets, usage)
    misses = _miss_rates(catalog, vocabulary, queries, semantic, progress)
    audit = audit_catalog(pricer, _findings(workspace, catalog, typed_targets), misses)

    invocation = Invocation(
        inputs=workspace.arguments,
        counting=("--encoding", encoding) if encoding else (),
        usage=("--usage", usage_path) if usage_path else (),
        targets=("--target", ",".join(typed_targets)) if typed_targets else (),
        paster=None if workspace.project.isolated else Curations(workspace.project).paster(catalog, is_whole=is_whole),
        serving=serving,
    )
    inputs = [*catalog.sources, *log_files(usage_path), *filter(None, [queries_path])]
    flags = replace(workspace, paths=()).arguments
    return AuditResult(audit, plan_actions(audit, invocation), inputs, invocation, workspace.arguments[len(flags) :])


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


def _reconfigured(workspace: Workspace, change: Callable[[Settings], Settings]) -> Workspace:
    """Return the workspace as it would be if its settings were changed."""

    @dataclass(frozen=True, eq=False, repr=False)
    class Reconfigured(Workspace):
        def settings(self, catalog: Catalog | None = None) -> Settings:
            return change(workspace.settings(catalog))

    return Reconfigured(*(getattr(workspace, field.name) for field in fields(workspace)))


def _findings(workspace: Workspace, catalog: Catalog, targets: tuple[str, ...]) -> Findings:
    """Return all that `check` finds, and what is left of it after the configured baseline."""
    rules = known_rules(workspace)
    without_baseline = _reconfigured(workspace, lambda settings: replace(settings, baseline=None))
    checked = check_loaded(without_baseline, CheckFlags(targets=targets), rules, Loaded([catalog]))
    every, path = checked.result.findings, workspace.settings().baseline
    if not path:
        return Findings(every, every)
    if not os.path.lexists(path):
        workspace.warn(f"{path}: no such baseline; `toolcat check --write-baseline {path}` creates it")
        return Findings(every, every)
    is_whole_project = not workspace.paths and not workspace.catalog_name
    run = LintRun([catalog], [every], rules, workspace.project.root, is_whole_project)
    sifted = AppliedBaseline(read_baseline(workspace.configured_input(path)), run).sifted
    return Findings(every, list(map(checked.planner.marked, sifted.new)), sifted.accepted)


def _serving(workspace: Workspace, catalog: Catalog) -> tuple[Serving | None, set[str]]:
    """Return the next step to serving a catalog and the servers to run, if `serve` could run most of its tools."""
    project = workspace.project
    listed = [tool for tool in catalog.tools if tool.format == "mcp" and not tool.is_app_only]
    runnable = {endpoint.name for endpoint, _ in project.snapshots}
    served = [tool for tool in listed if tool.server.name in runnable]
    if 2 * len(served) > len(catalog.tools):
        name = catalog.name if len(project.catalogs) > 1 and catalog.name in project.catalogs else None
        arguments = replace(workspace, paths=(), catalog_name=name).arguments
        return Serving(["serve", *arguments], "have your client run this in place of the servers"), runnable
    found = (path.as_posix() for path in map(project.path, _CLIENT_FILES) if path.is_file())
    client_file = next(found, None)
    # A bare list of tools may have been written by hand, unless a client here runs servers.
    saved = [tool for tool in listed if tool.is_snapshot_only or (client_file and not tool.has_source)]
    if 2 * len(saved) <= len(catalog.tools) or "-" in workspace.paths:
        return None, set()
    then = "after this command, run `toolcat snapshot` and give your client the printed entry"
    if not client_file:
        then = f"FILE is your client's list of servers; {then}"
    return Serving(["init", "--client-config", client_file or "FILE"], then), {tool.server.name for tool in saved}


def _serve_route(workspace: Workspace, catalog: Catalog, servers: set[str], tokenizer: Tokenizer) -> Route:
    quiet = replace(workspace, warn=lambda _: None)

    def offer_with(index: IndexSettings) -> Offer:
        trial = _reconfigured(quiet, lambda settings: replace(settings, index=index))
        return offer_of(trial, [catalog], servers, "index")

    return ServeRoute(catalog, workspace.settings(catalog).index, tokenizer, offer_with)


def _miss_rates(
    catalog: Catalog, vocabulary: Vocabulary, queries: Sequence[Query], semantic: bool, progress: Progress
) -> MissRates:
    if not queries:
        return MissRates()
    return MissRates(
        lexical=miss_rate(catalog, queries, vocabulary=vocabulary),
        semantic=miss_rate(catalog, queries, DEFAULT_MODEL, progress, vocabulary) if semantic else None,
    )
