"""The tutorial's `sh` blocks run as they are written. Its `console` blocks install, or wait for Ctrl-C."""

import os
import re
import sys
from pathlib import Path

from swkeys.cli.local.process import Process
from tests.support.commands import environment
from tests.support.waiting import wait_until

TUTORIAL = Path(__file__).parents[2] / "docs/how-to/tutorial.md"


def test_the_tutorial_runs(tmp_path, cluster, broker, index):
    commands = "".join(re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL))
    variables = environment(
        SWKEYS_TEST_URL=cluster.settings.url,
        SWKEYS_TEST_BROKER=broker,
        SWKEYS_STATE_INDEX=cluster.settings.state_index,
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    )
    script = f"cd '{tmp_path}'\n{commands.replace('articles', index)}echo finished"
    with Process("tutorial", ["bash", "-ec", script], variables) as shell:
        wait_until(lambda: not shell.running, "the tutorial", seconds=300)
        output = shell.log
    assert output.endswith("finished\n"), output
    assert "sourdough starter" in output.partition("Nothing was written")[0]
    by_tag = output.rpartition("2 results")[2]
    assert "Heat pumps in old houses" in by_tag
    assert "Solar panels and heat pumps" in by_tag
    assert "swkeys" not in cluster.request("GET", f"/{index}/_source/3")
    print(output)
