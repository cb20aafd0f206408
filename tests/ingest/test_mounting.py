import sys

from celery import Celery

from swkeys.cli.local.process import Process
from tests.ingest.helpers import SOLAR, create, put, setup, wait_for_tag
from tests.support.commands import environment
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


def test_a_users_own_app_runs_our_tasks_and_theirs(cluster, index, broker, tmp_path):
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
    worker = Process("their worker", command, environment(cluster, broker, THEIR_QUEUE=index))
    (worker.folder / "tasks.py").write_text(APP)
    with worker, Celery(broker=broker, set_as_current=False) as client:
        client.send_task("tasks.touch", [str(tmp_path / "theirs")], queue=index)
        put(cluster, index, {"1": {"text": SOLAR}})
        wait_for_tag(cluster, index, "1", "solar panel")
        wait_until((tmp_path / "theirs").exists, "their own task")
        assert worker.stop() == 0
