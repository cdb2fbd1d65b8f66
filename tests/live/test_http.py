"""`toolcat snapshot` over streamable HTTP, on the loopback interface."""

import base64
import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import ROOT, tool
from toolcat.live import session

SECRET = "correct-horse-battery"


@pytest.fixture(scope="module", params=["json", "sse"])
def sdk_url(request):
    command = [sys.executable, ROOT / "tests/servers/sdk_server.py", request.param]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        yield f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"
        process.kill()


class Handler(BaseHTTPRequestHandler):
    """A server of the handshake era, which misbehaves as its path says."""

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method, path = message["method"], self.path.partition("?")[0]
        self.server.seen.append((method, self.headers))
        if path in ("/moved", "/loop", "/away"):
            self.reply(307, Location={"/moved": "/mcp", "/loop": "/loop", "/away": self.server.elsewhere}[path])
        elif path[1:].isdigit():
            self.reply(int(path[1:]), b"<html>")
        elif path == "/cut":
            self.reply(200, b": hello\n\n", "text/event-stream")
        elif method == "initialize":
            result = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "harbor"}}
            self.stream(message, {"result": result}, **{"Mcp-Session-Id": "s1"})
        elif self.headers["Mcp-Session-Id"] != "s1":
            self.reply(400, b"No session")
        elif method != "tools/list":
            self.reply(202)
        elif path == "/hangs":
            self.server.finished.wait()
        else:
            echo = f"{self.path} {self.headers['Authorization']} {self.headers['X-Team']} {SECRET}"
            failure, success = {"error": {"code": 1, "message": echo}}, {"result": {"tools": [tool("a", echo)]}}
            self.stream(message, failure if path == "/fails" else success)

    def do_DELETE(self):
        self.server.seen.append(("DELETE", self.headers))
        self.reply(200)

    def stream(self, request, reply, **headers):
        """After a notification, over several lines, and left open."""
        lines = json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}, indent=1).splitlines()
        body = 'id: 0\r\ndata:\r\n\r\ndata: {"jsonrpc": "2.0", "method": "notifications/message"}\r\n\r\n'
        body += "".join(f"data: {line}\r\n" for line in lines) + "\r\n"
        self.reply(200, body.encode(), "text/event-stream", **headers)
        self.server.finished.wait()

    def reply(self, status, body=b"", kind="text/html", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def start():
    servers = []

    def start_one(elsewhere=""):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.seen, server.finished, server.elsewhere = [], threading.Event(), elsewhere
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start_one
    for server in servers:
        server.finished.set()
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("modern", [True, False])
def test_sdk_server(toolcat, monkeypatch, sdk_url, modern):
    if modern:
        monkeypatch.setattr(session, "HANDSHAKE_VERSION", None)
    else:
        monkeypatch.setattr(session, "_is_modern", lambda reply: False)
    document = toolcat("snapshot", "--url", sdk_url).json
    assert {each["name"] for each in document["tools"]} == {"list_berths", "get_tides"}
    assert (document["server"], document["instructions"]) == ("harbor", "Look up tides before booking a berth.")


def test_headers_and_session_follow_a_redirect_within_the_origin(toolcat, start, monkeypatch):
    server = start()
    monkeypatch.setenv("TEAM", "blue")
    result = toolcat("snapshot", "--url", f"{server.url}/moved", "--header", "X-Team: ${TEAM}-${SHADE:-dark}")
    assert result.status == 0
    assert [method for method, _ in server.seen[2:]] == [
        "initialize",
        "notifications/initialized",
        "tools/list",
        "DELETE",
    ]
    assert {headers["X-Team"] for _, headers in server.seen} == {"blue-dark"}
    assert {headers["MCP-Protocol-Version"] for _, headers in server.seen[3:]} == {"2025-06-18"}


def test_nothing_follows_a_redirect_to_another_origin(toolcat, start):
    other = start()
    result = toolcat("snapshot", "--url", f"{start(other.url).url}/away", "--header", f"X-Api-Key: {SECRET}")
    assert (result.status, other.seen) == (2, [])
    assert "another origin" in result.err


@pytest.mark.parametrize("path", ["/mcp", "/fails"])
@pytest.mark.parametrize("place", ["bearer", "header", "query", "login"])
def test_echoed_secrets_are_masked(toolcat, start, path, place):
    url = start().url + path
    arguments = {
        "bearer": (url, "--header", f"Authorization: Bearer {SECRET}"),
        "header": (url, "--header", f"X-Team: {SECRET}"),
        "query": (f"{url}?key={SECRET}",),
        "login": (url.replace("//", f"//me:{SECRET}@"),),
    }
    result = toolcat("snapshot", "--url", *arguments[place])
    shown = result.out + result.err + toolcat("snapshot", "--dry-run", "--url", *arguments[place]).out
    assert result.status == (0 if path == "/mcp" else 2)
    assert "***" in shown
    assert SECRET not in shown
    assert base64.b64encode(f"me:{SECRET}".encode()).decode() not in shown


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/401", "check the credentials"),
        ("/404", "check the URL"),
        ("/500", "HTTP 500"),
        ("/200", "text/html, not JSON-RPC"),
        ("/cut", "ended with no reply"),
        ("/loop", "in a loop"),
        ("/hangs", "timed out"),
    ],
)
def test_failures_are_explained(toolcat, start, path, message):
    result = toolcat("snapshot", "--url", start().url + path, "--timeout", 1 if path == "/hangs" else 60)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_refused_connection(toolcat):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = toolcat("snapshot", "--url", f"http://127.0.0.1:{reserved.getsockname()[1]}/mcp?key={SECRET}")
    assert result.status == 2
    assert "the connection to" in result.err
    assert SECRET not in result.err


@pytest.mark.parametrize("header", [f"Bearer {SECRET}", f"X-Key: {SECRET}\nX-Other: 1", f"Bearer {SECRET}: 1"])
def test_a_bad_header_is_refused_and_not_quoted(toolcat, start, header):
    server = start()
    result = toolcat("snapshot", "--url", server.url, "--header", header)
    assert (result.status, server.seen) == (2, [])
    assert SECRET not in result.err
