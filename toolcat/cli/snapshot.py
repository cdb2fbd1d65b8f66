"""`toolcat snapshot`"""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from toolcat.cli.common import config_option, isolated_option
from toolcat.cli.output import print_json, print_text, report_error, report_warning, tell
from toolcat.cli.progress import progress
from toolcat.display.escaping import json_document, printable
from toolcat.display.wording import plural
from toolcat.documents.files import holds_text, refuse_to_overwrite, write_atomically
from toolcat.errors import ToolcatError, unknown
from toolcat.live.batch import take_snapshots
from toolcat.live.endpoint import Endpoint
from toolcat.live.environment import user_environment
from toolcat.live.saved import differences, file_names, read_saved, read_server_map, server_map
from toolcat.live.secrets import describe
from toolcat.live.snapshots import DEFAULT_TIMEOUT
from toolcat.live.transport import ServerError
from toolcat.model import Json

_DEFAULT_FOLDER = "mcp-snapshots"
_OK, _STALE, _FAILED = 0, 1, 2


class _Job(NamedTuple):
    endpoint: Endpoint
    path: Path | None
    """None for standard output."""
    allows: Callable[[str], bool] | None = None
    skipped: str = ""


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "-o", "--output", metavar="FILE", help="The file to write; with --client-config, a folder or a .json file."
)
@click.option("--url", metavar="URL", help="A streamable HTTP server, instead of a command.")
@click.option("--header", "headers", multiple=True, metavar='"NAME: VALUE"', help="Send this header. Repeatable.")
@click.option("--env", "variables", multiple=True, metavar="NAME=VALUE", help="Set this for the command. Repeatable.")
@click.option("--name", default="", help="The server's name in the file. [default: the one it reports]")
@click.option("--timeout", type=float, metavar="SECONDS", help=f"For each server. [default: {DEFAULT_TIMEOUT:g}]")
@click.option("--client-config", metavar="FILE", help="Snapshot the servers in an MCP client's configuration.")
@click.option("--server", "picked", multiple=True, metavar="NAME", help="Only this configured server. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Say what would be started, and start nothing.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a snapshot is stale or missing.")
@config_option
@isolated_option
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
def snapshot(
    command: tuple[str, ...],
    output: str | None,
    url: str | None,
    headers: tuple[str, ...],
    variables: tuple[str, ...],
    name: str,
    timeout: float | None,
    client_config: str | None,
    picked: tuple[str, ...],
    dry_run: bool,
    check: bool,
    config_file: Path | None,
    isolated: bool,
) -> None:
    """Save a live server's tools, exactly as it sends them.

    \b
      toolcat snapshot -o tools.json -- python server.py
      toolcat snapshot -o tools.json --url https://example.com/mcp
      toolcat snapshot --client-config .mcp.json

    With no command, --url or --client-config, it snapshots the servers in toolcat's configuration.
    """
    direct = bool(command) or url is not None
    misuses = {
        "give only one of a command, --url and --client-config": (
            bool(command) + (url is not None) + (client_config is not None) > 1
        ),
        "--header needs --url": headers and url is None,
        "--env is for a command; with --url, use --header": variables and url is not None,
        "--name needs a command or --url": name and not direct,
        "--server picks among configured servers; to name this one, use --name": picked and direct,
        "--timeout must be a positive number": timeout is not None and not 0 < timeout < math.inf,
        "--check needs -o FILE, before the command": check and (output == "-" or (direct and not output)),
    }
    for message, applies in misuses.items():
        if applies:
            raise click.UsageError(message)

    path = None if output in (None, "-") else Path(output or "")
    as_map = client_config is not None and output is not None and (output == "-" or output.lower().endswith(".json"))
    if direct:
        sent = _pairs(headers, ":", '--header takes "Name: value"')
        jobs = [_Job(Endpoint(name, command, url or "", headers=sent), path)]
    elif client_config is not None:
        jobs = _client_jobs(client_config, path, as_map)
    else:
        jobs = _configured_jobs(config_file, isolated)
    jobs = _runnable(jobs, picked)
    if output and not direct and client_config is None:
        if len(jobs) > 1:
            raise click.UsageError("-o names one file, but several servers are configured; pick one with --server")
        jobs = [jobs[0]._replace(path=path)]
    env = _pairs(variables, "=", "--env takes NAME=VALUE")
    jobs = [_overridden(job, env, timeout) for job in jobs]

    if dry_run or client_config is not None:
        _announce(jobs, dry_run)
    if dry_run:
        return
    documents = _take(jobs)
    if as_map:
        status = _finish_map(jobs, documents, path, check=check, keep_others=bool(picked))
    else:
        status = max(_finish(job.path, document, check=check) for job, document in zip(jobs, documents, strict=True))
    if status == _STALE:
        tell(f"To update, run {'this without --check' if direct or client_config else '`toolcat snapshot`'}.")
    raise click.exceptions.Exit(status)


def _pairs(values: tuple[str, ...], separator: str, usage: str) -> dict[str, str]:
    parts = [value.partition(separator) for value in values]
    if not all(name.strip() and found for name, found, _ in parts):
        # The value is not quoted: it may be a secret.
        raise click.UsageError(usage)
    return {name.strip(): value for name, _, value in parts}


def _overridden(job: _Job, env: dict[str, str], timeout: float | None) -> _Job:
    own = job.endpoint
    return job._replace(endpoint=replace(own, env={**own.env, **env}, timeout=timeout or own.timeout))


def _client_jobs(config: str, output: Path | None, as_map: bool) -> list[_Job]:
    from toolcat.live.client_config import read_client_config

    servers = read_client_config(config)
    jobs = []
    for server, file_name in zip(servers, file_names(each.endpoint.name for each in servers), strict=True):
        path = output if as_map else (output or Path(_DEFAULT_FOLDER)) / file_name
        if path:
            refuse_to_overwrite(path, [config])
        jobs.append(_Job(server.endpoint, path, server.allows, server.skipped))
    return jobs


def _configured_jobs(config_file: Path | None, isolated: bool) -> list[_Job]:
    from toolcat.project.configuration import find_project

    jobs = [_Job(endpoint, path) for endpoint, path in find_project(config_file, isolated).snapshots]
    if not jobs:
        raise ToolcatError(
            "no server is configured; give `-o FILE -- COMMAND`, --url or --client-config, "
            "or add a server's command or URL to toolcat's configuration"
        )
    return jobs


def _runnable(jobs: list[_Job], picked: tuple[str, ...]) -> list[_Job]:
    names = [job.endpoint.name for job in jobs]
    for name in picked:
        if name not in names:
            raise ToolcatError(unknown("server", name, names))
    jobs = [job for job in jobs if not picked or job.endpoint.name in picked]
    for job in jobs:
        if job.skipped and picked:
            raise ToolcatError(f"{job.endpoint.name}: cannot be started: {job.skipped}")
        if job.skipped:
            tell(f"{job.endpoint.name}: skipped: {job.skipped}")
    if all(job.skipped for job in jobs):
        raise ToolcatError("there is no server that can be started")
    return [job for job in jobs if not job.skipped]


def _announce(jobs: list[_Job], dry_run: bool) -> None:
    environment = user_environment()
    for job in jobs:
        would, doing = ("would start", "starting") if job.endpoint.command else ("would connect to", "connecting to")
        line = f"{_label(job)}{would if dry_run else doing} {describe(job.endpoint, environment)}"
        if dry_run:
            print_text(printable(line) + "\n")
        else:
            tell(line)


def _label(job: _Job) -> str:
    return f"{job.endpoint.name}: " if job.endpoint.name else ""


def _take(jobs: list[_Job]) -> list[dict[str, Json] | None]:
    """Each server's snapshot, or None for one whose failure has been reported."""
    steps = progress(jobs, "Listing tools")
    next(steps)
    outcomes = take_snapshots([(job.endpoint, job.allows) for job in jobs], lambda: next(steps, None))
    for job, outcome in zip(jobs, outcomes, strict=True):
        if isinstance(outcome, ServerError):
            report_error(f"{_label(job)}{outcome}")
            for line in outcome.log:
                tell(line)
        else:
            for warning in outcome.warnings:
                report_warning(_label(job) + warning)
    return [None if isinstance(outcome, ServerError) else outcome.document for outcome in outcomes]


def _finish(path: Path | None, document: dict[str, Json] | None, *, check: bool) -> int:
    if document is None:
        return _FAILED
    if check and path:
        return _compare(_shown(path), read_saved(path), document, exists=path.exists())
    return _write(path, document, plural(len(document["tools"]), "tool"))


def _finish_map(
    jobs: list[_Job], documents: list[dict[str, Json] | None], path: Path | None, *, check: bool, keep_others: bool
) -> int:
    saved = read_server_map(path) if path else {}
    names = [job.endpoint.name for job in jobs]
    fresh = {name: document for name, document in zip(names, documents, strict=True) if document}
    statuses = [_FAILED if None in documents else _OK]
    if check:
        for name, document in fresh.items():
            statuses.append(_compare(f"`{name}` in {path}", saved.get(name), document, exists=name in saved))
        for name in () if keep_others else saved:
            if name not in names:
                print_text(printable(f"{path} is stale: the server `{name}` was removed") + "\n")
                statuses.append(_STALE)
    elif fresh:
        # A server that failed keeps its old entry.
        known = saved | fresh
        entries = known if keep_others else {name: known[name] for name in names if name in known}
        tools = plural(sum(len(document["tools"]) for document in fresh.values()), "tool")
        statuses.append(_write(path, server_map(entries), f"{tools} of {plural(len(fresh), 'server')}"))
    return max(statuses)


def _compare(label: str, saved: dict[str, Json] | None, fresh: dict[str, Json], *, exists: bool) -> int:
    if saved is None:
        lines = [f"{label} is {'not a snapshot' if exists else 'missing'}."]
    elif changes := differences(saved, fresh):
        lines = [f"{label} is stale:", *(f"  {change}" for change in changes)]
    else:
        tell(f"{label} is up to date.")
        return _OK
    print_text("".join(printable(line) + "\n" for line in lines))
    return _STALE


def _write(path: Path | None, document: Json, contents: str) -> int:
    if path is None:
        print_json(document)
    elif holds_text(path, text := json_document(document)):
        tell(f"{_shown(path)} is up to date: {contents}.")
    else:
        try:
            write_atomically(path, text)
        except ToolcatError as error:
            report_error(str(error))
            return _FAILED
        tell(f"Wrote {contents} to {_shown(path)}.")
    return _OK


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
