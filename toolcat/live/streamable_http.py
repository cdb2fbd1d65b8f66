"""The streamable HTTP transport: each message is a POST, answered with JSON or with an event stream."""

import base64
import json
import re
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from urllib.parse import quote, unquote, urljoin, urlsplit

from toolcat import __version__
from toolcat.documents.limits import MAX_FILE_BYTES
from toolcat.live.endpoint import Endpoint
from toolcat.live.transport import Deadline, Message, ServerError, Transport, in_background, messages_in

_MOST_REDIRECTS = 5
_GOODBYE_SECONDS = 2.0
_PORTS = {"http": 80, "https": 443}
_URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;="
_WRONG_URL = "check the URL, which often ends in /mcp; the older HTTP+SSE transport is not supported"
_HINTS = {404: _WRONG_URL, 405: _WRONG_URL}


class HttpTransport(Transport):
    def __init__(self, endpoint: Endpoint, deadline: Deadline) -> None:
        super().__init__(deadline)
        self._origin = _origin(endpoint.url)
        if not self._origin:
            raise ServerError("the URL must be of the form https://HOST/PATH or http://HOST:PORT/PATH")
        parts = urlsplit(endpoint.url)
        login, _, host = parts.netloc.rpartition("@")
        path, query = (quote(part, _URL_PUNCTUATION, errors="replace") for part in (parts.path, parts.query))
        self._url = parts._replace(netloc=host, path=path, query=query, fragment="").geturl()
        self._headers = {"user-agent": f"toolcat/{__version__}"}
        if login:
            pair = unquote(login if ":" in login else f"{login}:").encode(errors="replace")
            self._headers["authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        for name, value in endpoint.headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                raise ServerError("a header's name holds a character that HTTP does not allow")
            if not re.fullmatch(r"[\t\x20-\x7e\xa0-\xff]*", value):
                raise ServerError(f"the header `{name}` holds a character that HTTP does not allow")
            self._headers[name.lower()] = value
        self._headers |= {"accept": "application/json, text/event-stream", "content-type": "application/json"}
        self._notifying: threading.Thread | None = None
        # With no handler for redirects or errors, every response comes back as it is.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.HTTPHandler())
        self._opener.add_handler(urllib.request.HTTPSHandler())
        if parts.hostname not in ("localhost", "127.0.0.1", "::1"):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def send(self, message: Message, version: str | None) -> None:
        self._headers.pop("mcp-protocol-version", None)
        if version:
            self._headers["mcp-protocol-version"] = version
        headers, earlier = dict(self._headers), self._notifying
        if "method" in message:
            headers["mcp-method"] = message["method"]
        thread = in_background(lambda: self._post(message, headers, earlier))
        if "id" not in message:
            self._notifying = thread

    def close(self) -> None:
        if "mcp-session-id" in self._headers:
            in_background(self._end_session).join(_GOODBYE_SECONDS)

    def _end_session(self) -> None:
        with suppress(OSError, HTTPException, ValueError, ServerError):
            self._open("DELETE", None, self._headers).close()

    def _post(self, message: Message, headers: dict[str, str], earlier: threading.Thread | None) -> None:
        if earlier:
            # A server refuses requests that overtake `notifications/initialized`.
            earlier.join()
        try:
            with self._open("POST", json.dumps(message).encode(), headers) as response:
                if message.get("method") == "initialize" and (session := response.headers.get("mcp-session-id")):
                    self._headers["mcp-session-id"] = session
                if "id" in message and "method" in message:
                    self._read_reply(response, message["id"])
        except ServerError as error:
            self._inbox.put(error)
        except (OSError, HTTPException, ValueError) as error:
            reason = getattr(error, "reason", error)
            # A socket times out only after the deadline, which `receive` reports.
            if self._deadline.remaining > 0:
                cause = getattr(reason, "strerror", None) or reason
                self._inbox.put(ServerError(f"the connection to {self._origin} failed: {cause}"))

    def _open(self, method: str, body: bytes | None, headers: dict[str, str]) -> HTTPResponse:
        for _ in range(_MOST_REDIRECTS):
            request = urllib.request.Request(self._url, body, headers, method=method)
            response: HTTPResponse = self._opener.open(request, timeout=max(self._deadline.remaining, 0) + 1)
            if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
                return response
            response.close()
            target = urljoin(self._url, response.headers["location"])
            if _origin(target) != self._origin:
                elsewhere = _origin(target) or "an invalid URL"
                raise ServerError(f"the server redirects to another origin, {elsewhere}; if you trust it, use that URL")
            self._url = target
        raise ServerError("the server redirects in a loop")

    def _read_reply(self, response: HTTPResponse, request_id: int) -> None:
        status = f"HTTP {response.status} {response.reason}".strip()
        if response.status in (401, 403):
            raise ServerError(f'{status}; check the credentials, as in --header "Authorization: Bearer ${{TOKEN}}"')
        kind = response.headers.get_content_type()
        bodies = _events(response) if kind == "text/event-stream" else [response.read(MAX_FILE_BYTES)]
        for body in bodies:
            for message in messages_in(body) or ():
                if "error" in message and (response.status >= 400 or message.get("id") is None):
                    message["id"] = request_id
                self._inbox.put(message)
                if message.get("id") == request_id and "method" not in message:
                    return
        if response.status >= 300:
            cause = status + (f"; {_HINTS[response.status]}" if response.status in _HINTS else "")
        elif kind == "text/event-stream":
            cause = "the event stream ended with no reply"
        else:
            cause = f"the reply is {kind}, not JSON-RPC; {_WRONG_URL}"
        # As a reply, it lets a failed `server/discover` fall back to `initialize`.
        self._inbox.put({"id": request_id, "error": {"message": cause}})


def _origin(url: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in _PORTS and parts.hostname:
            return f"{parts.scheme}://{parts.hostname}:{parts.port or _PORTS[parts.scheme]}"
    return None


def _events(response: HTTPResponse) -> Iterator[bytes]:
    """The data of each server-sent event."""
    data = bytearray()
    while line := response.readline(MAX_FILE_BYTES):
        line = line.removeprefix(b"\xef\xbb\xbf")
        if line.startswith(b"data:"):
            data += line[5:]
            if len(data) >= MAX_FILE_BYTES:
                raise ServerError(f"the server sent an event of over {MAX_FILE_BYTES >> 20} MB")
        elif not line.strip():
            yield bytes(data)
            data.clear()
    yield bytes(data)
