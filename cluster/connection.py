"""Requests to the cluster, through one opensearch-py client for each process."""

import logging
import os
from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
import opensearchpy
import urllib3

from swkeys.cluster.connection_errors import (
    ClusterError,
    Conflict,
    Denied,
    NotFound,
    ReplyTooLarge,
    Unavailable,
    no_answer,
    refusal,
)
from swkeys.cluster.connection_security import authorization, aws_signer, tls_context
from swkeys.cluster.connection_settings import ConnectionSettings
from swkeys.errors import SwkeysError

__all__ = [
    "Cluster",
    "ClusterError",
    "Conflict",
    "ConnectionSettings",
    "Denied",
    "NotFound",
    "ReplyTooLarge",
    "Unavailable",
    "path_of",
]

log = logging.getLogger(__name__)


def path_of(*parts: str) -> str:
    """`/part/part`, with index names and document ids escaped so that they stay one segment each."""
    if not all(parts):
        raise SwkeysError("An index name or document id is empty. Give one.")
    return "".join(f"/{quote(part, safe=',*', errors='surrogatepass')}" for part in parts)


class _QuietConnection(opensearchpy.Urllib3HttpConnection):
    """The library logs documents, and a traceback for each failure that we report ourselves."""

    def log_request_success(self, method: str, full_url: str, *_: Any, **__: Any) -> None:
        log.debug("%s %s", method, full_url)

    def log_request_fail(self, method: str, full_url: str, *_: Any, **__: Any) -> None:
        log.debug("%s %s failed", method, full_url)

    def _raise_warnings(self, warning_headers: Any) -> None:
        for warning in warning_headers:
            log.debug("The cluster warns: %s", warning)

    def exchange(
        self, method: str, target: str, body: bytes | None, timeout: float, limit: int | None
    ) -> tuple[int, str, bytes]:
        """Status, content type and body. The library's own request would decode it, and read any size."""
        target = self.url_prefix + target
        headers = dict(self.headers)
        if target.partition("?")[0].endswith(("/_bulk", "/_msearch")):
            headers["content-type"] = "application/x-ndjson"
        if self.http_auth:
            headers |= self.http_auth(method, self.host + target, body)
        reply = self.pool.urlopen(
            method, target, body, headers, retries=False, timeout=timeout, preload_content=False
        )
        content = reply.read(None if limit is None else limit + 1)
        if limit is not None and len(content) > limit:
            reply.close()
            reply.release_conn()
            raise ReplyTooLarge(
                f"The reply to {method} {target} is over {limit} bytes. Ask for less at once."
            )
        # A read of a given size returns short, without an error, from a connection that was cut.
        return reply.status, reply.headers.get("content-type", ""), content + reply.read()


class _PlainErrors(opensearchpy.Transport):
    def perform_request(self, method: str, url: str, *arguments: Any, **options: Any) -> Any:
        try:
            return super().perform_request(method, url, *arguments, **options)
        except opensearchpy.ConnectionError as error:
            raise no_answer(self.kwargs["address"], error.args[2]) from None
        except opensearchpy.TransportError as error:
            status = int(error.status_code)
            raise refusal(self.kwargs["address"], f"{method} {url}", status, error.info) from None
        except opensearchpy.SerializationError:
            raise _not_a_cluster(self.kwargs["address"]) from None


def _not_a_cluster(address: str) -> ClusterError:
    return ClusterError(f"{address} did not answer in JSON. Give the cluster's URL, not a dashboard's.")


def _decoded_or_none(reply: bytes) -> Any:
    try:
        return msgspec.json.decode(reply)
    except msgspec.DecodeError:
        return None


def _parameter(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


class Cluster:
    """One cluster. Safe to share between threads and across a fork. Failures raise `ClusterError`."""

    def __init__(self, settings: ConnectionSettings | str | None = None) -> None:
        """Takes settings or a URL; with neither, reads the `SWKEYS_*` variables."""
        if isinstance(settings, str):
            settings = ConnectionSettings(settings)
        self.settings = settings or ConnectionSettings.from_environment()
        self.address = ", ".join(map(str, self.settings.nodes))
        self._by_process: dict[int, opensearchpy.OpenSearch] = {}

    def __repr__(self) -> str:
        return f"Cluster({self.address!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Cluster, (self.settings,)

    @property
    def client(self) -> opensearchpy.OpenSearch:
        """This process's client. Don't keep it: one used across a fork gets another process's replies."""
        if (client := self._by_process.get(os.getpid())) is None:
            client = self._new_client()
            self._by_process = {os.getpid(): client}
        return client

    def send(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        *,
        params: Mapping[str, object] | None = None,
        ignore: Collection[int] = (),
        timeout: float | None = None,
        resend: bool = True,
        limit: int | None = None,
    ) -> bytes:
        """Bytes out (JSON, or JSON lines for `_bulk` and `_msearch`) and the reply's bytes back, untouched.

        Parameters that are None are left out. A status in `ignore` returns its body in place of raising.
        With `resend`, a request that got no reply goes to the next node, so it may be carried out twice.
        A reply of over `limit` bytes is left unread, and raises `ReplyTooLarge`.
        """
        given = {name: _parameter(value) for name, value in (params or {}).items() if value is not None}
        # AWS signs a space as %20, never as +.
        query = urlencode(given, quote_via=quote)
        target = f"{path}?{query}" if query else path
        nodes = self.client.transport.connection_pool
        tries_left = len(nodes.connections) if resend else 1
        while True:
            node: _QuietConnection = nodes.get_connection()
            try:
                status, kind, reply = node.exchange(
                    method, target, body, timeout or self.settings.timeout, limit
                )
                break
            except urllib3.exceptions.HTTPError as error:
                nodes.mark_dead(node)
                if not (tries_left := tries_left - 1):
                    raise no_answer(self.address, error) from None
        nodes.mark_live(node)
        if status >= 300 and status not in ignore:
            raise refusal(self.address, f"{method} {path}", status, _decoded_or_none(reply))
        if "html" in kind:
            raise _not_a_cluster(self.address)
        return reply

    def request(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        """`send`, with the body (unless it is bytes) encoded and the reply decoded as JSON."""
        payload = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        if (reply := _decoded_or_none(self.send(method, path, payload, **options))) is None:
            raise _not_a_cluster(self.address)
        return reply

    def _new_client(self) -> opensearchpy.OpenSearch:
        settings, nodes = self.settings, self.settings.nodes
        return opensearchpy.OpenSearch(
            [asdict(node) for node in nodes],
            transport_class=_PlainErrors,
            connection_class=_QuietConnection,
            address=self.address,
            headers=authorization(settings),
            http_auth=aws_signer(settings.aws_region, settings.aws_service) if settings.aws_region else None,
            ssl_context=tls_context(settings) if any(node.use_ssl for node in nodes) else None,
            timeout=settings.timeout,
            pool_maxsize=40,
            max_retries=len(nodes) - 1,
            # Callers back off; the library would resend at once to a cluster that is already struggling.
            retry_on_status=(),
            dead_timeout=5,
            timeout_cutoff=3,
        )
