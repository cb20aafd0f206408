"""The documented roles, on servers with their security on. `make test-servers` runs these."""

import json
import os
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from swkeys.cluster.connection import Cluster
from tests.review.desk import Reviewer
from tests.support.commands import run_swkeys, swkeys_process
from tests.support.elasticsearch import PASSWORD, elasticsearch, has_rank_features, without_rank_features
from tests.support.opensearch_security import secured_opensearch
from tests.support.prose import article
from tests.support.proxy import Proxy, pass_on
from tests.support.waiting import wait_until

SERVER = os.environ.get("SWKEYS_TEST_SECURED", "")
"""`opensearch`, or a version of Elasticsearch."""
RANKS = SERVER == "opensearch" or has_rank_features(SERVER)
PAGE = (Path(__file__).parents[2] / "docs/reference/connecting.md").read_text()
FOR_ELASTICSEARCH, FOR_OPENSEARCH = map(json.loads, re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL))
FIELDS = ("--field", "title", "--field", "text")

pytestmark = pytest.mark.skipif(not SERVER, reason="make test-servers runs it")


def _elasticsearch_roles():
    theirs, state = FOR_ELASTICSEARCH["swkeys_tag"]["indices"]
    for_setup = FOR_ELASTICSEARCH["swkeys_setup"]["indices"]
    hiding = theirs | {"field_security": {"grant": ["*"], "except": ["salary"]}}
    grants = {
        "tagger": [theirs, state],
        "manager": [theirs, state, *for_setup],
        "searcher": FOR_ELASTICSEARCH["swkeys_search"]["indices"],
        # In one grant: a second one on the same indices would show every field.
        "partly_blind": [hiding | {"privileges": ["all"]}, state | {"privileges": ["all"]}],
    }
    for missing in ("monitor", "maintenance"):
        grants[f"no_{missing}"] = [theirs | {"privileges": [*{*theirs["privileges"]} - {missing}]}, state]
    return {name: {"indices": indices} for name, indices in grants.items()}


def _opensearch_roles():
    tag, setup, search = (FOR_OPENSEARCH[f"swkeys_{name}"] for name in ("tag", "setup", "search"))
    theirs, state = tag["index_permissions"]
    everything = {"allowed_actions": ["indices_all"]}
    grants = {
        "manager": [theirs, state, *setup["index_permissions"]],
        "partly_blind": [theirs | everything | {"fls": ["~salary"]}, state | everything],
    }
    for name, missing in (("monitor", "indices:monitor/stats*"), ("maintenance", "indices:admin/refresh*")):
        allowed = [*{*theirs["allowed_actions"]} - {missing}]
        grants[f"no_{name}"] = [theirs | {"allowed_actions": allowed}, state]
    roles = {name: tag | {"index_permissions": indices} for name, indices in grants.items()}
    return roles | {"tagger": tag, "searcher": search}


@pytest.fixture(scope="module")
def admin():
    if SERVER == "opensearch":
        secured = secured_opensearch(_opensearch_roles())
    else:
        secured = elasticsearch(SERVER, roles=_elasticsearch_roles())
    with secured as node, Proxy(node.url, pass_on if RANKS else without_rank_features) as proxy:
        yield Cluster(replace(node.cluster.settings, url=proxy.url))


@pytest.fixture
def as_user(admin, broker):
    """The arguments that run a command as that user."""
    return lambda name: {
        "cluster": admin,
        "broker": broker,
        "env": {"SWKEYS_USER": name, "SWKEYS_PASSWORD": PASSWORD},
    }


def add(admin, index, number, **fields):
    document = article(random.Random(number)) | fields
    admin.request("PUT", f"/{index}/_doc/{number}", document, params={"refresh": True})
    return document


def source(admin, index, number):
    return admin.request("GET", f"/{index}/_source/{number}")


def review_everything(admin, index, id_):
    reviewer = Reviewer(Cluster(replace(admin.settings, user="tagger", password=PASSWORD)), index)
    assert reviewer.post("decisions", id=id_, add=["checked"], confirm=True)["note"] is None
    renamed = reviewer.post("tags", action="rename", tags=["checked"], to="seen")
    assert "seen" in reviewer.terms(id_)
    reviewer.post("undo", event=renamed["event"])
    reviewer.post("learning", key=reviewer.post("learning/preview")["key"])
    for path in ("documents", "queue", "tags", "suggestions", "lists", "quality", "history"):
        reviewer.get(path)
    assert (
        reviewer.http.post("/api/import", content=reviewer.http.get("/api/export").content).status_code == 200
    )
    assert reviewer.get("overview")["problem"] is None


def test_the_documented_roles_are_enough(admin, as_user):
    tag, manage, search = map(as_user, ("tagger", "manager", "searcher"))
    first = add(admin, "articles-1", 1)
    admin.request("PUT", "/articles-1/_alias/articles")
    assert "denied" in run_swkeys("setup", "articles", *FIELDS, status=1, **search).stderr
    run_swkeys("setup", "articles", *FIELDS, **manage)
    with swkeys_process("worker", "--concurrency", 1, **tag) as worker:
        add(admin, "articles", 2)
        wait_until(lambda: "swkeys" in source(admin, "articles", 2), "the new document's tags")
        for command in (["backfill", "articles"], ["retry", "articles"], ["status"], ["health"]):
            run_swkeys(*command, **tag)
        assert worker.stop() == 0
        assert "denied" not in worker.log, worker.log
    assert source(admin, "articles", 1)["swkeys"]["terms"]
    assert json.loads(run_swkeys("tag", "articles", input=json.dumps(first), **tag).stdout)["swkeys"]["terms"]
    found = run_swkeys("search", "articles", first["title"], "--format", "json", **search)
    assert json.loads(found.stdout)["hits"][0]["id"] == "1"
    review_everything(admin, "articles", "1")
    run_swkeys("train", "articles", "--apply", **tag)
    run_swkeys("settings", "articles", **search)
    run_swkeys("reindex", "articles-1", "articles-2", "--alias", "articles", **manage)
    assert list(admin.request("GET", "/_alias/articles")) == ["articles-2"]
    run_swkeys("remove", "articles", "--fields", "--decisions", **tag)
    assert source(admin, "articles", 1) == first


def test_a_user_who_sees_only_some_fields_writes_nothing(admin, as_user):
    index = "articles-with-secrets"
    document = add(admin, index, 1, salary=100)
    partial = as_user("partly_blind")
    assert "field-level" in run_swkeys("setup", index, *FIELDS, status=1, **partial).stderr
    run_swkeys("setup", index, *FIELDS, **as_user("manager"))
    with swkeys_process("worker", "--concurrency", 1, **partial) as worker:
        later = add(admin, index, 2, salary=200)
        wait_until(lambda: "field-level" in worker.log, "the worker to refuse")
    assert [source(admin, index, number) for number in (1, 2)] == [document, later]


def test_setup_refuses_without_statistics_or_refresh(admin, as_user):
    add(admin, "articles-unwatched", 1)
    for missing in ("monitor", "maintenance"):
        user = as_user(f"no_{missing}")
        assert missing in run_swkeys("setup", "articles-unwatched", *FIELDS, status=1, **user).stderr
