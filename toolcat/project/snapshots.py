"""Which servers a run of `snapshot` asks for their tools, and the files that it writes or checks."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolcat.documents.access import Boundary, admit_configured
from toolcat.documents.writing import Limits, Output, require_writable
from toolcat.errors import ToolcatError, unknown
from toolcat.live.batch import Request, take_snapshots
from toolcat.live.client_config import read_client_config
from toolcat.live.endpoint import Endpoint
from toolcat.live.saved import (
    Comparison,
    Saved,
    Unsaved,
    check_map,
    check_snapshot,
    file_names,
    save_map,
    save_snapshot,
)
from toolcat.live.saved_kind import SAVED_TOOL_LIST
from toolcat.live.snapshots import Snapshot
from toolcat.live.transport import ServerError
from toolcat.model import Json
from toolcat.project.workspace import Workspace

STANDARD_OUTPUT = "-"
_DEFAULT_FOLDER = Path("mcp-snapshots")

Outcome = Snapshot | ServerError


@dataclass(frozen=True)
class Job:
    """One server, and where its snapshot belongs."""

    endpoint: Endpoint
    output: Output | None
    """None for standard output."""
    allows: Callable[[str], bool] | None = None
    """Whether the client shows a tool of this name to the model."""
    skip_reason: str = ""


@dataclass(frozen=True)
class Plan:
    """The servers of one run. Making a plan starts nothing."""

    jobs: Sequence[Job]
    skipped: Sequence[Job] = ()
    is_map: bool = False
    """Whether the jobs share one output, a map of server to snapshot."""
    is_partial: bool = False
    """Whether servers were picked by name, so that a map's other entries stay."""
    inputs: tuple[str, ...] = ()

    def overridden(self, env: Mapping[str, str], timeout: float | None) -> "Plan":
        """Return the plan with these variables and this timeout for every server."""
        jobs = []
        for job in self.jobs:
            own = job.endpoint
            endpoint = replace(own, env={**own.env, **env}, timeout=timeout or own.timeout)
            jobs.append(replace(job, endpoint=endpoint))
        return replace(self, jobs=jobs)


def plan_one_server(endpoint: Endpoint, output: str | None) -> Plan:
    return Plan([Job(endpoint, _typed_output(output))])


def plan_configured_servers(workspace: Workspace, picked: Sequence[str], output: str | None) -> Plan:
    """Plan the servers in toolcat's own configuration. A typed `output` replaces the configured file."""
    jobs = [
        Job(endpoint, workspace.configured_output(path, SAVED_TOOL_LIST))
        for endpoint, path in workspace.project.snapshots
    ]
    if not jobs:
        raise ToolcatError(
            "no server is configured; give `-o FILE -- COMMAND`, --url or --client-config, "
            "or add a server's command or URL to toolcat's configuration"
        )
    plan = _pick(jobs, picked)
    if not output:
        return plan
    if len(plan.jobs) > 1:
        raise ToolcatError("-o names one file, but several servers are configured; pick one with --server")
    return plan_one_server(plan.jobs[0].endpoint, output)


def plan_client_servers(workspace: Workspace, config: str, picked: Sequence[str], output: str | None) -> Plan:
    """Plan the servers in an MCP client's configuration. `output` is a folder, or else the file of one map."""
    servers = read_client_config(config, workspace.configured_input)
    is_map = output is not None and (output == STANDARD_OUTPUT or output.lower().endswith(".json"))
    jobs = []
    for server, file_name in zip(servers, file_names(each.endpoint.name for each in servers), strict=True):
        file = _typed_output(output) if is_map else _output_in_folder(workspace, output, file_name)
        jobs.append(Job(server.endpoint, file, server.allows, server.skipped))
    return replace(_pick(jobs, picked), is_map=is_map, inputs=(config,))


def _typed_output(output: str | None) -> Output | None:
    if output is None or output == STANDARD_OUTPUT:
        return None
    return Output(Path(output))


def _output_in_folder(workspace: Workspace, typed_folder: str | None, file_name: str) -> Output:
    """Return a server's file. A typed folder may be anywhere, but the name in it is the configuration's choice."""
    if typed_folder is None:
        return workspace.configured_output(_DEFAULT_FOLDER / file_name, SAVED_TOOL_LIST)
    boundary = Boundary((*workspace.project.boundary.folders, Path(os.path.realpath(typed_folder))))
    return Output(Path(typed_folder, file_name), Limits(boundary, SAVED_TOOL_LIST))


def _pick(jobs: list[Job], picked: Sequence[str]) -> Plan:
    """Plan the servers that were picked by name, or else all that can be started."""
    if not picked:
        return Plan([job for job in jobs if not job.skip_reason], skipped=[job for job in jobs if job.skip_reason])
    by_name = {job.endpoint.name: job for job in jobs}
    for name in picked:
        if name not in by_name:
            raise ToolcatError(unknown("server", name, by_name))
        if reason := by_name[name].skip_reason:
            raise ToolcatError(f"{name}: cannot be started: {reason}")
    return Plan([job for job in jobs if job.endpoint.name in picked], is_partial=True)


def require_runnable(plan: Plan, warn: Callable[[str], None], *, check: bool) -> None:
    """Raise, before any server starts, if there is none or if a file may not be written or, with `check`, read."""
    if not plan.jobs:
        raise ToolcatError("there is no server that can be started")
    for output in (job.output for job in plan.jobs if job.output):
        if not check:
            require_writable(output, plan.inputs)
        elif output.limits:
            admit_configured(output.path, output.limits.boundary, warn)


def list_tools(plan: Plan, on_done: Callable[[], object]) -> list[Outcome]:
    """Return each job's snapshot or failure, calling `on_done` as each server finishes."""
    return take_snapshots([Request(job.endpoint, job.allows) for job in plan.jobs], on_done)


def save(plan: Plan, outcomes: Sequence[Outcome]) -> Iterator[Saved | Unsaved]:
    """Save the snapshots that were taken, and yield what became of each file."""
    if not plan.is_map:
        for job, document in _taken(plan, outcomes):
            yield save_snapshot(job.output, document)
    elif fresh := _by_server(plan, outcomes):
        yield save_map(plan.jobs[0].output, fresh, _servers_of_map(plan))


def compare(plan: Plan, outcomes: Sequence[Outcome]) -> Iterator[Comparison]:
    """Yield how the saved snapshots differ from those that were taken."""
    if not plan.is_map:
        for job, document in _taken(plan, outcomes):
            if job.output:
                yield check_snapshot(job.output.path, document)
    elif output := plan.jobs[0].output:
        yield from check_map(output.path, _by_server(plan, outcomes), _servers_of_map(plan))


def _taken(plan: Plan, outcomes: Sequence[Outcome]) -> Iterator[tuple[Job, dict[str, Json]]]:
    for job, outcome in zip(plan.jobs, outcomes, strict=True):
        if isinstance(outcome, Snapshot):
            yield job, outcome.document


def _by_server(plan: Plan, outcomes: Sequence[Outcome]) -> dict[str, Json]:
    return {job.endpoint.name: document for job, document in _taken(plan, outcomes)}


def _servers_of_map(plan: Plan) -> list[str] | None:
    """Return all the servers that the map should hold, or None if the run covers only some."""
    return None if plan.is_partial else [job.endpoint.name for job in plan.jobs]
