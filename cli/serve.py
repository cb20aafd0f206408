"""`swkeys serve`: the search page and its JSON API."""

import socket
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from swkeys.cli.connection_options import cluster_options
from swkeys.cli.output import echo
from swkeys.errors import SwkeysError

if TYPE_CHECKING:
    from swkeys.cluster.connection import Cluster


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SwkeysError(
            f"Can't listen on {host} port {port}: {error.strerror}. Choose another --host or --port."
        ) from None


@click.command()
@click.argument("indices", metavar="[INDEX]...", nargs=-1)
@click.option("--host", default="127.0.0.1", help="Where to listen. The page has no sign-in of its own.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="A further name that browsers may use.")
@cluster_options
def command(
    indices: tuple[str, ...], host: str, port: int, allow_host: tuple[str, ...], cluster: "Cluster"
) -> None:
    """Serve the search page and its JSON API.

    It reaches every index that is set up, or only those named.
    """
    import ipaddress

    import uvicorn

    from swkeys.cluster.connection import Unavailable
    from swkeys.keywords.warmup import warm_up
    from swkeys.search.app import create_app
    from swkeys.search.searcher import Searcher

    searcher = Searcher(cluster, indices)
    # A mistyped name is refused now. A cluster that is down may come back, and the page says so meanwhile.
    with suppress(Unavailable):
        for index in indices:
            searcher.indices.get(index)
    with _listen(host, port) as listener:
        # Else a reply's headers and body, sent apart, wait 40 ms for the browser's acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        name = "localhost" if bound.is_unspecified else f"[{host}]" if ":" in host else host
        app = create_app(searcher, (name, *allow_host))
        warm_up()
        if not bound.is_loopback:
            echo("Anyone who can reach this port can read the indices: the page has no sign-in.", err=True)
        echo(f"Serving on http://{name}:{port}/")
        # No access log: it would keep what people search for.
        config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])
