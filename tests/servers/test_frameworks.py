"""The how-tos of docs/how-to/frameworks.md run as they are written, with the frameworks' own packages."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from swkeys.cli.local.servers import opensearch
from tests.ingest.helpers import CORAL, hits
from tests.support.commands import environment
from tests.support.knn import with_knn

PYTHON = os.environ.get("SWKEYS_TEST_FRAMEWORKS")
pytestmark = pytest.mark.skipif(not PYTHON, reason="make test-servers runs it")

HOW_TOS = (Path(__file__).parents[2] / "docs/how-to/frameworks.md").read_text("utf-8")
PUMP = "A heat pump warms the house. The heat pump takes its warmth from the air. A heat pump is quiet. " * 4
SERVICE = "An engineer should come once a year. She cleans the filter and looks at the valves. " * 5


@pytest.fixture(scope="module")
def url():
    with opensearch(extend=with_knn) as node:
        yield node.url


@pytest.mark.parametrize(("framework", "text"), [("LangChain", "text"), ("LlamaIndex", "content")])
def test_retrieval_by_a_tag_finds_every_chunk_of_its_page(cluster, index, tmp_path, framework, text):
    section = HOW_TOS.partition(f"## {framework}\n")[2].partition("\n## ")[0].replace("handbook", index)
    opening, indexing, tagging, retrieving = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/pumps.md").write_text("\n\n\n".join([PUMP, PUMP, SERVICE, SERVICE]))
    (tmp_path / "pages/reefs.md").write_text("\n\n\n".join([f"{CORAL} " * 4] * 3))
    variables = environment(cluster, PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert not done.returncode, done.stderr
        return done.stdout

    run(PYTHON, "-c", opening + indexing)
    before = {id_: hit["_source"] for id_, hit in hits(cluster, index).items()}
    run("bash", "-ec", tagging)
    found = [line.split()[0] for line in run(PYTHON, "-c", opening + retrieving).splitlines()]

    of_pumps = [source[text] for source in before.values() if "coral" not in source[text]]
    assert any("heat pump" not in chunk for chunk in of_pumps)
    assert found == ["pumps.md"] * len(of_pumps)
    after = {id_: hit["_source"] for id_, hit in hits(cluster, index).items()}
    assert all(source["metadata"].pop("tags") for source in after.values())
    assert after == before
