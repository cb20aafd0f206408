import sys

import pytest
from celery import Celery

from swkeys.cli.local.process import Process
from tests.ingest.helpers import SOLAR, create, put, setup, wait_for_tag
from tests.support.commands import environment
from tests.support.spawning import SPAWNING, with_start_up_code
from tests.support.waiting import wait_until

APP = """
import os, pathlib
from celery import Celery
from swkeys.tasks import mount

app = Celery("theirs", broker=os.environ["SWKEYS_BROKER"])
app.conf.update(task_default_queue=os.environ["THEIR_QUEUE"], worker_enable_remote_control=False)
mount(app)

@app.task
def touch(path):
    pathlib.Path(path).touch()
"""


@pytest.mark.parametrize("spawned_with_named_queues", [False, True])
def test_a_users_own_app_runs_our_tasks_and_theirs(
    cluster, index, broker, tmp_path, spawned_with_named_queues
):
    create(cluster, index)
    setup(cluster, index)
    command = [
        sys.executable,
        "-m",
        "celery",
        "-A",
        "tasks",
        "worker",
        "-c",
        "1",
        "--without-gossip",
        "--without-mingle",
    ]
    variables = {"THEIR_QUEUE": index}
    if spawned_with_named_queues:
        command += ["-Q", f"{index},state-{index}.live,state-{index}.sweeps"]
        variables |= with_start_up_code(tmp_path, SPAWNING)
    worker = Process("their worker", command, environment(cluster, broker, **variables))
    (worker.folder / "tasks.py").write_text(APP)
    with worker, Celery(broker=broker, set_as_current=False) as client:
        client.send_task("tasks.touch", [str(tmp_path / "theirs")], queue=index)
        put(cluster, index, {"1": {"text": SOLAR}})
        wait_for_tag(cluster, index, "1", "solar panel")
        wait_until((tmp_path / "theirs").exists, "their own task")
        assert worker.stop(seconds=90) == 0  # billiard may wait 30 s for a last result
