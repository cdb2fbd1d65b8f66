"""Taking one server's snapshot."""

import re
import threading
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from toolcat.display.escaping import json_document
from toolcat.display.wording import shorten
from toolcat.documents.json_text import parse_json
from toolcat.documents.limits import TOO_DEEP
from toolcat.errors import InputError, ToolcatError
from toolcat.live.endpoint import Endpoint
from toolcat.live.environment import filled_in, require_variables, user_environment
from toolcat.live.secrets import MASK, Secrets
from toolcat.live.session import Listing, Session
from toolcat.live.stdio import StdioTransport
from toolcat.live.transport import Deadline, ServerError, ServerExitedError, Transport
from toolcat.model import Json, compact_json
from toolcat.readers.recognition import LISTING_VERSION

DEFAULT_TIMEOUT = 60.0

_LOG_LINES = 15
_LOG_CHARACTERS = 2000
# Not the version or icons, which change while the tools stay the same.
_STABLE_INFO = ("name", "title", "description", "websiteUrl")


class Snapshot(NamedTuple):
    document: dict[str, Json]
    warnings: list[str]


def take_snapshot(
    endpoint: Endpoint, allows: Callable[[str], bool] | None = None, cancelled: threading.Event | None = None
) -> Snapshot:
    """Raises ServerError. Neither the snapshot nor the error holds a secret."""
    environment = user_environment()
    secrets = Secrets(endpoint, environment)
    seconds = min(endpoint.timeout or DEFAULT_TIMEOUT, threading.TIMEOUT_MAX / 2)
    deadline = Deadline(seconds, time.monotonic() + seconds, cancelled or threading.Event())
    logs: dict[str, str] = {}
    try:
        require_variables(endpoint, environment)
        listing = _list_tools(filled_in(endpoint, environment), environment, deadline, logs)
        return _snapshot_of(listing, endpoint.name, allows, secrets)
    except RecursionError:
        raise ServerError(f"the reply is {TOO_DEEP}") from None
    except ToolcatError as error:
        # Mask before cutting: half a secret would not be recognised.
        log = [line for stream, text in logs.items() for line in _tail(stream, text, secrets)]
        raise ServerError(shorten(secrets.mask_message(str(error)), 600), log) from None


def _list_tools(
    endpoint: Endpoint, environment: Mapping[str, str], deadline: Deadline, logs: dict[str, str]
) -> Listing:
    discover = True
    while True:
        transport = _connect(endpoint, environment, deadline)
        session = Session(transport)
        try:
            return session.list_tools(discover=discover)
        except ServerExitedError:
            # Some older servers exit on any first message but `initialize`.
            if session.greeted or not discover:
                raise
            discover = False
        finally:
            transport.close()
            logs.update(transport.logs())


def _connect(endpoint: Endpoint, environment: Mapping[str, str], deadline: Deadline) -> Transport:
    if endpoint.command:
        return StdioTransport(endpoint, environment, deadline)
    from toolcat.live.streamable_http import HttpTransport

    return HttpTransport(endpoint, deadline)


def _snapshot_of(listing: Listing, name: str, allows: Callable[[str], bool] | None, secrets: Secrets) -> Snapshot:
    if not listing.tools:
        raise ServerError("the server lists no tools")
    tools = [tool for tool in listing.tools if not allows or (own := name_of(tool)) is None or allows(own)]
    if not tools:
        raise ServerError("the client's configuration excludes every tool that the server lists")
    info = {key: value for key, value in listing.server_info.items() if key in _STABLE_INFO}
    fields = {"server": name_of(info), "serverInfo": info, "instructions": listing.instructions, "tools": tools}
    masked = secrets.mask_document(list(fields.values()), filter(None, map(name_of, tools)))
    warnings = []
    if listing.repeated:
        warnings.append("the server repeated a cursor or a page, so listing stopped there; tools may be missing")
    if compact_json(masked) != compact_json(list(fields.values())):
        warnings.append(
            f"the server's reply holds a secret from its headers, URL or environment; it is saved as {MASK}"
        )
    fields = dict(zip(fields, masked, strict=True))
    fields["server"] = name or fields["server"]
    document = {"format_version": LISTING_VERSION, **{key: value for key, value in fields.items() if value}}
    _require_readable(document)
    return Snapshot(document, warnings)


def _require_readable(document: Json) -> None:
    try:
        parse_json(json_document(document), "")
    except InputError as error:
        raise ServerError(f"the reply could not be read back: {error.cause}") from None


def name_of(value: Json) -> str | None:
    name = value.get("name") if isinstance(value, dict) else None
    return name if isinstance(name, str) else None


def _tail(stream: str, text: str, secrets: Secrets) -> list[str]:
    masked = secrets.mask_message(re.sub(r"\x1b\[[0-9;]*m", "", text))
    lines = [line.expandtabs(4) for line in masked[-_LOG_CHARACTERS:].splitlines() if line.strip()][-_LOG_LINES:]
    return [f"The end of its {stream}:", *(f"  | {line}" for line in lines)] if lines else []
