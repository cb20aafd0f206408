"""An HTTP proxy on loopback in front of a real cluster, to watch, refuse, delay or alter its traffic."""

import json
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from swkeys.cli.local.process import LOOPBACK, free_port


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    @property
    def path(self):
        return self.target.partition("?")[0]


@dataclass
class Reply:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "application/json"})

    @classmethod
    def of(cls, value, status=200):
        return cls(status, json.dumps(value).encode())

    @classmethod
    def error(cls, status, kind, reason):
        cause = {"type": kind, "reason": reason}
        return cls.of({"error": {"root_cause": [cause], **cause}, "status": status}, status)

    def json(self):
        return json.loads(self.body)


def pass_on(request, forward):
    return forward(request)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        proxy = self.server.proxy
        reply = proxy.intercept(Request(self.command, self.path, headers, body), proxy.forward)
        if reply is None:
            self.close_connection = True
            return
        # A rule may promise more bytes than it sends, as a connection cut half way does.
        self.close_connection = "content-length" in reply.headers
        self.send_response(reply.status)
        for name, value in {"content-length": len(reply.body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = relay

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def finish_request(self, connection, address):
        try:
            if self.proxy.tls:
                connection = self.proxy.tls.wrap_socket(connection, server_side=True)
            with connection:
                super().finish_request(connection, address)
        except (OSError, HTTPException):
            pass  # Either side may be killed at any time; the other then sees its connection close.


class Proxy:
    """`intercept(request, forward)` gives each reply, or None to hang up. It can be replaced at any time."""

    def __init__(self, upstream: str, intercept: Callable = pass_on, tls=None):
        self.upstream, self.intercept, self.tls = upstream, intercept, tls
        self._server = _Server((LOOPBACK, free_port()), _Handler)
        self._server.proxy = self
        self.url = f"{'https' if tls else 'http'}://{LOOPBACK}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def forward(self, request):
        own = ("accept-encoding", "content-length", "host")  # a reply is passed on without its encoding
        headers = {k: v for k, v in request.headers.items() if k not in own}
        with closing(HTTPConnection(urlsplit(self.upstream).netloc, timeout=120)) as connection:
            connection.request(request.method, request.target, request.body or None, headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.read(), {"content-type": reply.getheader("content-type", "")})
