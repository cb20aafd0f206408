"""The Celery app that `swkeys worker` runs."""

import os
import socket

from celery import Celery, signals

from swkeys.cluster.connection import Cluster
from swkeys.cluster.state import State
from swkeys.ingest.extraction.garbage import collect_garbage_rarely
from swkeys.ingest.extraction.process import borrowed_extraction, close_idle, start_in_advance
from swkeys.ingest.following.presence import starting_up
from swkeys.tasks.mounting import mount, queues_of


def create_app(broker: str) -> Celery:
    # Celery lets these override any setting, and they may be meant for an app of the user's own.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("swkeys", broker=broker, set_as_current=False)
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
    if broker.startswith(("redis", "sentinel")):
        app.conf.broker_transport_options = {
            # With acknowledgements kept in Redis, one that fails as Redis restarts holds its slot for good.
            "ack_emulation": False,
            # The live queue sorts before that of the sweeps, and so is always served first.
            "queue_order_strategy": "sorted",
            "socket_timeout": 10,
            "socket_connect_timeout": 5,
        }
    return app


def run_worker(app: Celery, cluster: Cluster, concurrency: int) -> int:
    """Returns the exit status, after SIGTERM or Ctrl-C."""
    # Once and before the pool starts, so that its processes don't each compile the kernels.
    with starting_up(State(cluster)), borrowed_extraction():
        pass
    close_idle()
    mount(app, cluster)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # the command has set it up
    signals.worker_process_init.connect(lambda **_: start_in_advance(), weak=False)
    collect_garbage_rarely()
    worker = app.Worker(
        hostname=f"swkeys-{os.getpid()}@{socket.gethostname()}",
        concurrency=concurrency,
        queues=queues_of(cluster),
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    worker.start()
    return int(worker.exitcode or 0)
