"""The Celery app that `swkeys worker` runs."""

import logging
import os
import socket
import time
from collections.abc import Callable
from typing import Any

from celery import Celery, signals

from swkeys.cluster.connection import Cluster, Unavailable
from swkeys.cluster.state import State
from swkeys.ingest.extraction.garbage import collect_garbage_rarely
from swkeys.ingest.extraction.process import borrowed_extraction, close_idle, start_in_advance
from swkeys.ingest.following.presence import starting_up
from swkeys.tasks.broker import BrokerConnection, broker_settings
from swkeys.tasks.mounting import mount_on
from swkeys.tasks.queues import Queues

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_TRIES = 1
_IN_PROCESS = {
    "broker_url": "memory://localhost",
    "broker_transport_options": {"polling_interval": 0.02},
    # A job is passed on from the pool, which must therefore share the transport's memory.
    "worker_pool": "threads",
    # This transport acknowledges only between waits of 2 s, for which a limit would hold the next job back.
    "worker_prefetch_multiplier": 0,
}


def create_app(broker: str | None, kind: type[Celery] = Celery) -> Celery:
    """Returns an app for this broker, or with none, for a transport inside the process."""
    # Celery lets these override any setting, and they may be meant for an app of the user's own.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = kind("swkeys", set_as_current=False)
    app.amqp.Connection = BrokerConnection
    app.conf.update(
        accept_content=["json"],
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        # Only so that a busy worker reserves no more. Nothing relies on redelivery.
        task_acks_late=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
        worker_redirect_stdouts=False,
    )
    app.conf.update(broker_settings(broker) if broker else _IN_PROCESS)
    return app


class _WorkerApp(Celery):  # type: ignore[misc]
    made_from: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        """Returns how to make the app again.

        A pool process that is spawned, as on macOS, inherits nothing. Celery would send it no task.
        """
        return _worker_app, self.made_from


def _worker_app(
    broker: str | None, cluster: Cluster, queues: Queues, start_logging: Callable[[], None]
) -> Celery:
    start_logging()
    app = create_app(broker, _WorkerApp)
    app.made_from = broker, cluster, queues, start_logging
    mount_on(app, cluster, lambda: queues)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_init.connect(lambda **_: start_in_advance(), weak=False)
    collect_garbage_rarely()
    return app


def _wait_for_queues(cluster: Cluster) -> Queues:
    while True:
        try:
            return Queues.of(cluster)
        except Unavailable as error:
            log.debug("%s", error)
            time.sleep(_SECONDS_BETWEEN_TRIES)


def run_worker(
    broker: str | None, cluster: Cluster, concurrency: int, start_logging: Callable[[], None]
) -> int:
    """Returns the exit status, after SIGTERM or Ctrl-C."""
    if os.geteuid() == 0:
        log.warning("The worker is running as root, which it doesn't need. Start it as another user.")
    # Once and before the pool starts, so that its processes don't each compile the kernels.
    with starting_up(State(cluster)), borrowed_extraction():
        pass
    if broker:
        close_idle()
    else:
        start_in_advance(concurrency)
    queues = _wait_for_queues(cluster)
    worker = _worker_app(broker, cluster, queues, start_logging).Worker(
        hostname=f"swkeys-{os.getpid()}@{socket.gethostname()}",
        concurrency=concurrency,
        queues=Queues.named(cluster.settings.state_index),
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    worker.start()
    close_idle()
    return int(worker.exitcode or 0)
