"""Adds our task, queues and poller to a Celery app."""

import functools
import logging
from collections.abc import Callable
from typing import Any

from celery import Celery, bootsteps, signals
from kombu.exceptions import KombuError

from swkeys.cluster.connection import Cluster
from swkeys.errors import SwkeysError
from swkeys.ingest.claims.jobs import Job
from swkeys.ingest.claims.work import BatchFailed, Worker
from swkeys.ingest.extraction.process import close_idle
from swkeys.ingest.following.followed import LIVE
from swkeys.ingest.following.poller import BrokerDown, Poller
from swkeys.tasks.services import broker_down

log = logging.getLogger(__name__)

TASK = "swkeys.tag"


def queues_of(cluster: Cluster) -> tuple[str, str]:
    """Live work and sweeps have a queue each, so that neither waits behind the whole of the other."""
    return f"{cluster.settings.state_index}.live", f"{cluster.settings.state_index}.sweeps"


def mount(app: Celery, cluster: Cluster | str | None = None) -> None:
    """Makes the app's workers follow every index that is set up, beside their other work.

    `cluster` may be a URL; without it, the `SWKEYS_*` variables say where the cluster is. A worker that is
    started with `-Q` takes part only if it names our queues.
    """
    worker = Worker(cluster if isinstance(cluster, Cluster) else Cluster(cluster))
    live, sweeps = queues_of(worker.state.cluster)

    def send(job: Job) -> None:
        try:
            tag.apply_async(tuple(job), queue=live if job.lane == LIVE else sweeps, serializer="json")
        except (KombuError, OSError):
            raise broker_down(app) from None

    # The poller sends a failed job again, so Celery neither retries it nor needs to print its traceback.
    options = {"ignore_result": True, "store_errors_even_if_ignored": True, "throws": (SwkeysError,)}

    @app.task(name=TASK, shared=False, reject_on_worker_lost=False, **options)  # type: ignore[untyped-decorator]
    def tag(*job: Any) -> None:
        try:
            worker.work(Job(*job), functools.partial(_unless_broker_down, send))
        except SwkeysError as error:
            if not isinstance(error, BatchFailed):
                log.warning("%s", error)
            raise

    class Polling(bootsteps.StartStopStep):  # type: ignore[misc]
        requires = ("celery.worker.components:Pool",)

        def include_if(self, parent: Any) -> bool:
            return live in app.amqp.queues.consume_from

        def create(self, parent: Any) -> Poller:
            return Poller(worker.state.cluster, send)

    def add_queues(options: dict[str, Any], instance: Any, **_: Any) -> None:
        if instance.app is app and not options.get("queues"):
            for queue in (live, sweeps):
                app.amqp.queues.select_add(queue)

    app.steps["worker"].add(Polling)
    signals.celeryd_init.connect(add_queues, weak=False)
    signals.worker_process_shutdown.connect(_close_extraction)


def _close_extraction(**_: Any) -> None:
    close_idle()


def _unless_broker_down(send: Callable[[Job], None], job: Job) -> None:
    """The range that we have claimed can be done without the broker."""
    try:
        send(job)
    except BrokerDown as error:
        log.warning("%s", error)
