"""One server's entry in an MCP client's configuration."""

import io
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from toolcat.documents.decoding import read_text
from toolcat.errors import InputError
from toolcat.live.clients import Client
from toolcat.live.endpoint import Endpoint
from toolcat.model import Json, as_object

_HTTP_TYPES = frozenset({"http", "streamablehttp"})
_UNSUPPORTED_TRANSPORTS = {"sse": "SSE", "ws": "WebSocket", "websocket": "WebSocket"}
_VARIABLE = re.compile(r"\$\{(?P<braced>[^{}]*)\}|\$(?P<bare>[A-Za-z_]\w*)", re.ASCII)
_ASKS_THE_EDITOR = re.compile(r"(?:input|command|config|workspaceFolder):[\w.-]{1,80}")
_OAUTH_KEYS = ("oauth", "auth", "authProviderType", "oauth_resource", "scopes")
_STARTS_TOOLCAT = re.compile(r"""(?:^|[\s/\\"'])toolcat(?:\.exe|[@\[]\S*)?["']?\s+serve\b""", re.IGNORECASE)


@dataclass(frozen=True)
class NameFilter:
    """A test of whether a name is included and not excluded. With no list to include, every name is."""

    included: tuple[str, ...] | None = None
    excluded: tuple[str, ...] = ()

    def __call__(self, name: str) -> bool:
        return name not in self.excluded and (self.included is None or name in self.included)


class ClientServer(NamedTuple):
    endpoint: Endpoint
    skipped: str
    """Why it is not to be started; empty if it is."""
    allows: NameFilter
    """Whether the client shows a tool of this name to the model."""
    client: Client
    table: tuple[str, ...]
    """The keys under which the file holds it."""
    project: Path | None = None
    """The one project that it is for, in a file that covers several."""
    needs_client: str = ""
    """Why toolcat cannot stand in for the client; empty if it can."""
    notice: str = ""
    may_be_sse: bool = False
    """Whether the client falls back to the HTTP+SSE transport."""
    inherited: tuple[str, ...] = ()
    """The variables that a client which withholds its environment is told to hand on."""


class _SkipError(Exception):
    """A server cannot be started. The message names keys and never their values."""


@dataclass(frozen=True)
class Scope:
    """What the servers of one table share."""

    workspace: Path
    admit: Callable[[Path], Path]
    starts_in_workspace: bool
    client: Client
    enabled: Callable[[str], bool]
    table: tuple[str, ...] = ()
    project: Path | None = None
    provided: Mapping[str, str] = field(default_factory=dict)
    """The variables that the client sets for its servers."""

    def rewrite(self, text: str) -> str:
        """Fill in the editor's own variables, and spell those of the environment as `${NAME}`."""
        return _VARIABLE.sub(self._variable, text) if "$" in text else text

    def _variable(self, found: re.Match[str]) -> str:
        if found["bare"]:
            # Elsewhere a bare `$NAME` is left for the command's own shell.
            return _reference(found["bare"]) if self.client is Client.GEMINI_CLI else found[0]
        if _ASKS_THE_EDITOR.fullmatch(found["braced"]):
            raise _SkipError(f"needs `{found[0]}`, which only the editor can fill in")
        if provided := self.provided.get(found["braced"].partition(":-")[0]):
            return provided
        known = {
            "workspaceFolder": str(self.workspace),
            "workspaceRoot": str(self.workspace),
            "workspaceFolderBasename": self.workspace.name,
            "userHome": str(home_folder()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }
        return known.get(found["braced"], _reference(found["braced"].removeprefix("env:")))


def _reference(variable: str) -> str:
    return "${" + variable + "}"


def read_entry(name: str, entry: Json, scope: Scope) -> ClientServer:
    fields = as_object(entry)
    allows = name_filter(
        fields.get("includeTools", fields.get("enabled_tools")),
        fields.get("excludeTools", fields.get("disabled_tools", fields.get("disabledTools"))),
    )
    server = ClientServer(Endpoint(name), "", allows, scope.client, scope.table, scope.project)
    if fields.get("disabled") is True or fields.get("enabled") is False or not scope.enabled(name):
        return server._replace(skipped="disabled in this configuration")
    try:
        endpoint = _endpoint(name, fields, scope)
    except _SkipError as reason:
        return server._replace(skipped=str(reason))
    has_bare_url = bool(endpoint.url) and not fields.get("type") and not fields.get("httpUrl")
    has_helper = bool(endpoint.url and fields.get("headersHelper"))
    return server._replace(
        endpoint=endpoint,
        needs_client=_why_client_is_needed(endpoint, fields, has_bare_url),
        notice="its `headersHelper` is not run, so the headers that it makes are not sent" if has_helper else "",
        may_be_sse=has_bare_url and scope.client is Client.GEMINI_CLI,
        inherited=tuple(filter(str.isidentifier, _names(fields.get("env_vars")))),
    )


def _why_client_is_needed(endpoint: Endpoint, entry: dict[str, Json], has_bare_url: bool) -> str:
    if endpoint.command:
        return "is toolcat itself" if _STARTS_TOOLCAT.search(" ".join(endpoint.command)) else ""
    if entry.get("headersHelper"):
        return "gets its headers from a `headersHelper`, which toolcat does not run"
    if any(entry.get(key) and as_object(entry[key]).get("enabled") is not False for key in _OAUTH_KEYS):
        return "signs in with OAuth, which toolcat does not do"
    if has_bare_url and endpoint.url.partition("?")[0].rstrip("/").endswith("/sse"):
        return "has the URL of an SSE server; toolcat speaks stdio and streamable HTTP"
    return ""


def _endpoint(name: str, entry: dict[str, Json], scope: Scope) -> Endpoint:
    kind = re.sub("[-_]", "", _text(entry, "type").lower())
    command, url = _text(entry, "command"), _text(entry, "httpUrl") or _text(entry, "url")
    if not kind and not command and url and not entry.get("httpUrl"):
        kind = "ws" if url.startswith(("ws:", "wss:")) else ""
    if kind in _UNSUPPORTED_TRANSPORTS:
        raise _SkipError(
            f"uses the {_UNSUPPORTED_TRANSPORTS[kind]} transport; toolcat speaks stdio and streamable HTTP"
        )
    if kind not in {"", "stdio", "local", *_HTTP_TYPES}:
        raise _SkipError("malformed entry: `type` is not `stdio` or `http`")
    if command and kind not in _HTTP_TYPES:
        arguments = [] if entry.get("args") is None else entry["args"]
        if not isinstance(arguments, list):
            raise _SkipError("malformed entry: `args` is not a list")
        words = tuple(scope.rewrite(_scalar(word, "args")) for word in (command, *arguments))
        env = dict(scope.provided) | _env_file(entry, scope) | _strings(entry, "env", scope)
        return Endpoint(name, words, env=env, cwd=_working_folder(entry, scope), timeout=_timeout(entry))
    if url and (not kind or kind in _HTTP_TYPES):
        return Endpoint(name, url=scope.rewrite(url), headers=_headers(entry, scope), timeout=_timeout(entry))
    raise _SkipError(f"malformed entry: it has no {_key_needed_by(kind)}")


def _key_needed_by(kind: str) -> str:
    if not kind:
        return "`command` or `url`"
    return "`url`" if kind in _HTTP_TYPES else "`command`"


def _headers(entry: dict[str, Json], scope: Scope) -> dict[str, str]:
    headers = _strings(entry, "headers", scope) | _strings(entry, "http_headers", scope)
    for header, variable in _strings(entry, "env_http_headers", scope).items():
        # Where the variable is unset, Codex sends the fixed header of this name, or none.
        headers[header] = _reference(f"{variable}:-{headers.get(header, '')}")
    if name := _text(entry, "bearer_token_env_var"):
        if not name.isidentifier():
            raise _SkipError("malformed entry: `bearer_token_env_var` is not the name of a variable")
        headers["Authorization"] = f"Bearer {_reference(name)}"
    return headers


def _working_folder(entry: dict[str, Json], scope: Scope) -> Path | None:
    if folder := _text(entry, "cwd"):
        folder = scope.rewrite(folder)
        return Path(folder) if folder.startswith("${") else scope.workspace / os.path.expanduser(folder)  # noqa: PTH111
    return scope.workspace if scope.starts_in_workspace else None


def _env_file(entry: dict[str, Json], scope: Scope) -> dict[str, str]:
    """Return the variables in an entry's `envFile`. Any `${NAME}` in them is filled in on connecting."""
    if not (name := _text(entry, "envFile")):
        return {}
    from dotenv import dotenv_values

    try:
        text = read_text(str(scope.admit(scope.workspace / scope.rewrite(name))))
    except (InputError, ValueError):
        raise _SkipError("its `envFile` cannot be read") from None
    variables = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {key: value for key, value in variables.items() if value is not None}


def _timeout(entry: dict[str, Json]) -> float | None:
    """Return the seconds allowed for starting. Other clients' `timeout` is for calling a tool."""
    for key, per_second in (("startup_timeout_sec", 1), ("startup_timeout_ms", 1000)):
        if type(entry.get(key)) in (int, float) and 0 < entry[key] < 1e9:
            return float(entry[key] / per_second)
    return None


def name_filter(include: Json, exclude: Json) -> NameFilter:
    return NameFilter(_names(include) if isinstance(include, list) else None, _names(exclude))


def _names(listed: Json) -> tuple[str, ...]:
    # Gemini CLI also takes `name(arguments)`.
    items = listed if isinstance(listed, list) else []
    return tuple(dict.fromkeys(each.partition("(")[0] for each in items if isinstance(each, str)))


def _strings(entry: dict[str, Json], key: str, scope: Scope) -> dict[str, str]:
    if not isinstance(entry.get(key), dict | None):
        raise _SkipError(f"malformed entry: `{key}` is not an object")
    values = as_object(entry.get(key))
    return {name: scope.rewrite(_scalar(value, key)) for name, value in values.items() if value is not None}


def _scalar(value: Json, key: str) -> str:
    if not isinstance(value, str | int | float):
        raise _SkipError(f"malformed entry: `{key}` holds a value that is not text")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _text(entry: dict[str, Json], key: str) -> str:
    if not isinstance(entry.get(key), str | None):
        raise _SkipError(f"malformed entry: `{key}` is not text")
    return entry.get(key) or ""


def home_folder() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home can raise
