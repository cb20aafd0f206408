"""A worker's extraction processes are forks of one template, and it goes on without either."""

import sys

import psutil
import pytest

from tests.ingest.helpers import CORAL, SOLAR, create, put, reasons, setup, wait_for_tag
from tests.support.waiting import has_ended, wait_until


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a template")
def test_tagging_outlives_the_forks_and_their_template(cluster, index, start_worker):
    worker = psutil.Process(start_worker("--concurrency", 2).pid)
    create(cluster, index)
    setup(cluster, index)

    def kill_and_tag(processes, text, tag):
        for process in processes:
            process.kill()
        wait_until(lambda: all(map(has_ended, processes)), "them to end")
        put(cluster, index, {"1": {"text": text}})
        wait_for_tag(cluster, index, "1", tag)

    kill_and_tag([], SOLAR, "solar panel")
    [template] = [child for child in worker.children() if "template" in child.cmdline()]
    forks = template.children()
    assert len(forks) == 2
    kill_and_tag(forks, CORAL, "coral reef")
    assert {*template.children()} - {*forks}
    kill_and_tag([*template.children(), template], SOLAR, "solar panel")
    assert not reasons(cluster, index)
