"""`swkeys teach` against a real llama-server. Run by `make test-servers`."""

import json
import os

import pytest

from tests.learning.tickets import as_lines, tickets
from tests.support.commands import run_swkeys

URL = os.environ.get("SWKEYS_TEST_LLM")
pytestmark = pytest.mark.skipif(not URL, reason="make test-servers starts llama-server")


def test_a_real_server_is_asked_and_its_tiny_model_is_found_too_weak(tmp_path):
    (file := tmp_path / "tickets.jsonl").write_text(as_lines(tickets(12)))
    journal, model = tmp_path / "answers.jsonl", tmp_path / "tags.model"

    def teach(key):
        options = ("--llm-url", URL, "--llm-model", "smollm2", "--journal", journal, "--parallel", 2)
        arguments = ("teach", file, *options, "--documents", "all", "--yes", "--output", model)
        return run_swkeys(*arguments, status=None, env={"SWKEYS_LLM_KEY": key}, timeout=1200)

    refused = teach("not-the-right-key")
    assert refused.returncode == 1 and "Check the key" in refused.stderr

    done = teach(os.environ["SWKEYS_TEST_LLM_KEY"])
    assert done.returncode == 1 and "too weak to help" in done.stderr and not model.exists()
    # The server must have heeded the schema.
    assert "without JSON" not in done.stdout and "rejected" not in done.stdout
    assert any(json.loads(line).get("tags") for line in journal.read_text().split("\n") if line)
