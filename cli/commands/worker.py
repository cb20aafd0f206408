"""`swkeys worker`."""

import logging
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from swkeys.cli.options.connection import broker_option, cluster_options

if TYPE_CHECKING:
    from swkeys.cluster.connection import Cluster


@click.command("worker", short_help="Tag new and changed documents of every index that is set up.")
@click.option(
    "--concurrency",
    "-c",
    type=click.IntRange(1, 256),
    envvar="SWKEYS_CONCURRENCY",
    show_envvar=True,
    help="Batches at once.  [default: one for each core, up to 8]",
)
@click.option(
    "--metrics-port",
    type=click.IntRange(1, 65535),
    envvar="SWKEYS_METRICS_PORT",
    show_envvar=True,
    help="Serve Prometheus metrics on this port.",
)
@click.option(
    "--metrics-host",
    default="127.0.0.1",
    envvar="SWKEYS_METRICS_HOST",
    show_envvar=True,
    help="And this address.",
)
@click.option(
    "--log-format",
    type=click.Choice(("plain", "json"), case_sensitive=False),
    default="plain",
    envvar="SWKEYS_LOG_FORMAT",
    show_envvar=True,
)
@click.option(
    "--log-level",
    type=click.Choice(("debug", "info", "warning", "error"), case_sensitive=False),
    default="info",
    envvar="SWKEYS_LOG_LEVEL",
    show_envvar=True,
)
@broker_option
@cluster_options
def command(
    cluster: "Cluster",
    broker: str | None,
    concurrency: int | None,
    metrics_port: int | None,
    metrics_host: str,
    log_format: str,
    log_level: str,
) -> None:
    """Run a Celery worker that tags the new and changed documents of every index that is set up.

    It needs no broker, and a second such worker stands by in case the first stops. With --broker, any number
    of workers share the load. It waits for a cluster or broker that is down. SIGTERM lets it finish the
    batches in hand.
    """
    from swkeys.cluster.connection.settings import without_credentials
    from swkeys.ingest.extraction.process import default_processes, start_in_advance
    from swkeys.ingest.extraction.starting import start_template

    start_template()
    start_in_advance()
    from swkeys.tasks.app import create_app, run_worker
    from swkeys.tasks.logs import start_logging
    from swkeys.tasks.services import check_services

    start_logging(log_level, log_format)
    app, log = create_app(broker), logging.getLogger("swkeys.worker")
    for trouble in check_services(app, cluster):
        log.warning("%s Waiting for it.", trouble)
    if metrics_port:
        from swkeys.ingest.metrics import serve_metrics

        serve_metrics(cluster, metrics_host, metrics_port)
    concurrency = concurrency or default_processes()
    way = f"through {without_credentials(broker)}" if broker else "with no broker"
    log.info("Tagging %s %s, %d batches at once", cluster.address, way, concurrency)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # until Celery takes it over
    status = run_worker(broker, cluster, concurrency, partial(start_logging, log_level, log_format))
    log.info("Stopped")
    sys.exit(status)
