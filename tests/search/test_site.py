import json
import re
import socket
from dataclasses import asdict, replace
from html import unescape
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import urllib3

from swkeys.cluster.connection import Cluster
from swkeys.errors import SwkeysError
from swkeys.search.app import create_app
from swkeys.search.request import RelatedRequest, SearchRequest, TrendsRequest
from swkeys.search.searcher import Searcher
from tests.search.library import ESSAY, create, get, served
from tests.support.commands import swkeys_process
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def site(module_cluster, library):
    """The address of `swkeys serve`."""
    arguments = (
        "serve",
        "--port",
        0,
        "--allow-host",
        "Search.Example",
        "--allow-origin",
        "https://Shop.example:443/",
    )
    with swkeys_process(*arguments, cluster=module_cluster) as server:
        wait_until(lambda: "Serving on" in server.log or not server.running, seconds=240)
        assert server.running, server.log
        yield re.search(r"Serving on (\S+)/", server.log)[1]
        assert "Traceback" not in server.log, server.log


def test_the_api_the_command_and_python_agree(site, search, module_swkeys, library):
    expected = asdict(search("solar panels", keyword=["inverter"], size=1))
    assert get(f"{site}/api/search", index=library, q="solar panels", keyword="inverter", size=1) == expected
    arguments = ("search", library, "solar panels", "--keyword", "inverter", "--size", 1, "--format", "json")
    assert json.loads(module_swkeys(*arguments).stdout) == expected
    assert expected["total"] == 2
    assert expected["hits"][0]["keywords"][0] == {"text": "solar panel", "weight": 0.9}
    assert expected["hits"][0]["fields"] == {"desk": ["energy"], "year": ["2024"]}


def test_the_command_prints_plain_text_and_plain_errors(module_swkeys, module_cluster, library):
    name = create(module_cluster, f"{library}-terminal", {"1": {"title": "Red \x1b[31m", "text": "Alert"}})
    done = module_swkeys("search", name, "alert", "--no-boost")
    assert "1 result\n" in done.stdout
    assert "Red \\u001b[31m" in done.stdout
    assert "0 of 1 documents are tagged" in done.stderr
    assert "swkeys setup nowhere" in module_swkeys("search", "nowhere", "x", status=1).stderr


def test_a_document_is_explained_and_related(site, library):
    view = get(f"{site}/api/document", index=library, id="essay")
    assert view["text"] == ESSAY
    assert [hit["id"] for hit in view["related"]] == ["farm", "prices", "wind"]
    explained = view["explanation"]["keywords"]
    assert [keyword["text"] for keyword in explained] == ["solar panel", "home battery", "inverter"]
    assert all(keyword["reasons"] for keyword in explained)
    assert "home battery" in {node["term"] for node in view["explanation"]["nodes"]}
    assert view["explanation"]["statistics"]["L"] > 1


@pytest.mark.parametrize("path", ["", "api/search", "document", "api/document"])
def test_fields_that_are_not_for_display_never_leave(site, library, path):
    shown = str(
        get(f"{site}/{path}", index=library, **{"id": "essay"} if "document" in path else {"q": "solar"})
    )
    assert "energy" in shown
    assert "confidential" not in shown
    assert "fingerprint" not in shown


def test_failures_have_a_status_and_a_message(site, library):
    assert "limit is 500" in get(f"{site}/api/search", 400, q="x" * 501)["error"]
    too_long = get(site, 400, q="x" * 501, keyword="inverter")
    assert "limit is 500" in too_long
    assert 'name="keyword" value="inverter"' in too_long
    assert "no parameter query" in get(f"{site}/api/search", 400, query="x")["error"]
    assert "no parameter indx" in get(f"{site}/api/topics", 400, indx=library)["error"]
    assert "page" in get(f"{site}/api/search", 400, page="two")["error"]
    assert "id" in get(f"{site}/api/document", 400)["error"]
    assert "not set up" in get(site, 404, index="_all")
    assert "no document gone" in get(f"{site}/document", 404, index=library, id="gone")
    for method in ("POST", "PUT", "DELETE"):
        assert "read-only" in get(f"{site}/api/search", 405, method)["error"]


@pytest.mark.parametrize(
    ("fate", "method", "path"), [("deleted", "DELETE", ""), ("closed", "POST", "/_close")]
)
def test_a_lost_index_is_reported_and_the_others_stay_within_reach(
    site, module_cluster, library, fate, method, path
):
    name = create(module_cluster, f"{library}-lost-{len(fate)}", {})
    module_cluster.request(method, f"/{name}{path}")
    page = get(site, 404, index=name)
    assert fate in page
    assert "exception" not in page
    assert f'href="./?index={library}"' in page
    assert f"?index={name}" not in page
    assert fate in {item["index"]: item["problem"] for item in get(f"{site}/api/indices")}[name]


def test_a_mistyped_name_is_refused_at_the_start(module_swkeys, library):
    assert "papres is not set up" in module_swkeys("serve", library, "papres", "--port", 0, status=1).stderr


def test_only_known_host_names_are_answered(site):
    assert urlsplit(site).hostname == "127.0.0.1"
    for host in ("localhost:9", "LOCALHOST", "[::1]:8000", "search.example"):
        assert get(f"{site}/api/indices", headers={"Host": host})
    for host in ("elsewhere.example", "localhost.example:80", ""):
        assert "--allow-host" in get(f"{site}/api/indices", 400, headers={"Host": host})


def test_only_health_answers_to_any_ip_address(site):
    for host in ("192.0.2.7:8000", "[2001:db8::7]:8000", "192.0.2.7", "localhost"):
        assert get(f"{site}/health", headers={"Host": host}) == {"status": "ok"}
    get(f"{site}/health", 400, headers={"Host": "elsewhere.example"})
    get(f"{site}/api/indices", 400, headers={"Host": "192.0.2.7:8000"})


@pytest.mark.parametrize(
    ("origin", "path", "is_allowed"),
    [
        ("https://shop.example", "api/search", True),
        ("https://shop.example", "api/search?page=none", True),
        ("https://shop.example", "", False),
        ("http://shop.example", "api/search", False),
        ("https://shop.example.net", "api/search", False),
    ],
)
def test_only_a_named_origin_may_call_the_api(site, origin, path, is_allowed):
    headers = urllib3.request("GET", f"{site}/{path}", headers={"Origin": origin}).headers
    assert headers.get("access-control-allow-origin") == (origin if is_allowed else None)


@pytest.mark.parametrize(
    "given", ["*", "null", "shop.example", "https://shop.example/cart", "https://*.example"]
)
def test_what_is_no_origin_is_refused(module_cluster, given):
    with pytest.raises(SwkeysError, match="is not an origin"):
        create_app(Searcher(module_cluster), allowed_origins=[given])


def test_a_port_in_use_is_reported(site, module_swkeys):
    assert "Choose another" in module_swkeys("serve", "--port", urlsplit(site).port, status=1).stderr


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


def test_an_unreachable_cluster_is_its_own_state(module_cluster, closed_port):
    nowhere = replace(module_cluster.settings, url=f"http://reader:hunter2@127.0.0.1:{closed_port}")
    with served(Cluster(nowhere)) as site:
        page = get(site, 503, q="solar")
        assert "Can't reach" in get(f"{site}/api/search", 503)["error"]
    assert "The cluster can&#39;t answer" in page
    assert 'value="solar"' in page
    assert "hunter2" not in page


def test_the_api_is_described_without_outside_files(site):
    described = get(f"{site}/openapi.json")
    assert described["paths"].keys() == {
        f"/api/{name}"
        for name in ("search", "suggest", "topics", "trends", "related", "document", "indices", "extend")
    }
    parameters = described["paths"]["/api/search"]["get"]["parameters"]
    assert {p["name"] for p in parameters if p["description"]} == SearchRequest.model_fields.keys()
    reference = get(f"{site}/api")
    for part in (
        "pair of integers",
        f"{site}/</span>api/extend",
        "POST /api/extend",
        "500 characters",
        "503: ",
    ):
        assert part in reference
    examples = re.findall(r'Example: <a href="\.(.*?)"', reference)
    assert len(examples) == len(described["paths"]) - 1
    for example in examples:
        assert get(site + unescape(example))
    assert not re.search(r"(src|href)=\"(https?:)?//", reference + get(site))
    get(f"{site}/docs", 404)


def test_every_parameter_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/reference/search.md").read_text()
    names = {**SearchRequest.model_fields, **TrendsRequest.model_fields, **RelatedRequest.model_fields}
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_a_stored_page_is_shown_without_its_markup(site, module_cluster, library):
    page = "<!doctype html><h1>Tides</h1><p>Read the <b>tide tables</b> first.</p>"
    name = create(module_cluster, f"{library}-html", {"1": {"text": page}})
    [hit] = get(f"{site}/api/search", index=name, q="tables")["hits"]
    assert hit["title"] == "Tides"
    assert "".join(piece["text"] for piece in hit["snippet"]) == "Read the tide tables first."
    assert get(f"{site}/api/document", index=name, id="1")["text"] == "Read the tide tables first."
