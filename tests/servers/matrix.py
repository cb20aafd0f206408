"""`make test-servers`: the integration tests on each server that `make test` does not use."""

import os
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import click
from uv import find_uv_bin

from swkeys.cli.local.packages import cache_folder, installed
from swkeys.cli.local.servers import opensearch
from tests.support import llama
from tests.support.elasticsearch import elasticsearch, has_rank_features, without_rank_features
from tests.support.proxy import Proxy
from tests.support.rabbitmq import rabbitmq

INTEGRATION = [
    "tests/ingest",
    "tests/search",
    "tests/teaching/test_index.py",
    "tests/servers/test_connection.py",
    "tests/servers/test_privileges.py",
]
# What a browser does with a page is the same whichever server filled it.
INTEGRATION += ["--ignore=tests/search/test_browser.py"]


@contextmanager
def on_opensearch(version):
    with opensearch(version, heap="1g") as node:
        yield {"SWKEYS_TEST_URL": node.url, "SWKEYS_TEST_SECURED": "opensearch"}, INTEGRATION


@contextmanager
def on_elasticsearch(version):
    with elasticsearch(version) as node, Proxy(node.url, without_rank_features) as proxy:
        whole = has_rank_features(version)
        variables = {
            "SWKEYS_TEST_URL": node.url if whole else proxy.url,
            "SWKEYS_TEST_SECURED": version,
        }
        runnable = "not full_distribution" + ("" if whole else " and not rank_features")
        yield variables, [*INTEGRATION, "-m", runnable]


@contextmanager
def on_rabbitmq():
    with rabbitmq() as broker:
        yield (
            {"SWKEYS_TEST_BROKER": broker.url},
            [f"tests/ingest/test_{name}.py" for name in ("worker", "backfill", "mounting")],
        )


@contextmanager
def on_special_clusters():
    yield (
        {"SWKEYS_TEST_SPECIAL": "1"},
        ["tests/servers/test_special_clusters.py", "tests/servers/test_knn.py"],
    )


@contextmanager
def on_llama():
    with llama.LlamaServer() as server:
        yield (
            {"SWKEYS_TEST_LLM": server.url, "SWKEYS_TEST_LLM_KEY": llama.KEY},
            ["tests/servers/test_llama.py"],
        )


@contextmanager
def on_deployment():
    yield (
        {"SWKEYS_TEST_DEPLOYMENT": "1"},
        ["tests/packaging/test_deployment.py", "tests/packaging/test_image.py"],
    )


@contextmanager
def on_frameworks():
    """LangChain and LlamaIndex get an environment of their own, which is kept for the next run."""
    environment, uv = cache_folder() / "venv-frameworks", find_uv_bin()
    subprocess.run([uv, "venv", "-q", "--allow-existing", "-p", sys.executable, environment], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", environment, "--group", "frameworks"], check=True)
    yield {"SWKEYS_TEST_FRAMEWORKS": str(environment / "bin/python")}, ["tests/servers/test_frameworks.py"]


@contextmanager
def on_python(version):
    """Runs the core of the tests in an environment of its own, which is kept for the next run."""
    environment, uv = cache_folder() / f"venv-{version}", find_uv_bin()
    interpreter = installed(f"python={version}", f"python_abi {version}.* *_cp{version.replace('.', '')}")
    subprocess.run(
        [uv, "venv", "-q", "--allow-existing", "-p", interpreter / "bin/python", environment], check=True
    )
    wanted = ["--editable", ".[demo,encoder,ja,ko,teach,zh]", "--group", "dev"]
    subprocess.run([uv, "pip", "install", "-q", "--python", environment, *wanted], check=True)
    workers = [f"tests/ingest/test_{name}.py" for name in ("worker", "no_broker", "backfill", "tag_first")]
    core = ["tests/keywords", "tests/learning", *workers, "tests/search/test_site.py"]
    yield {"PYTHON": str(environment / "bin/python")}, core


SERVERS = {
    "opensearch-2": partial(on_opensearch, "2.19"),
    "elasticsearch-7": partial(on_elasticsearch, "7.17.29"),
    "elasticsearch-8": partial(on_elasticsearch, "8.19.21"),
    "elasticsearch-9": partial(on_elasticsearch, "9.5.3"),
    "rabbitmq": on_rabbitmq,
    "llama": on_llama,
    "special": on_special_clusters,
    "frameworks": on_frameworks,
    "deployment": on_deployment,
    "python-3.14": partial(on_python, "3.14"),
}


def passes(name, pytest_arguments, is_alone):
    """Beside others, an entry's output is held back until it has finished."""
    started = time.monotonic()
    try:
        with SERVERS[name]() as (variables, arguments):
            python = variables.pop("PYTHON", sys.executable)
            command = [python, "-m", "pytest", "-q", "--tb=short", *arguments, *pytest_arguments]
            output = {} if is_alone else {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run(command, env=os.environ | variables, text=True, errors="replace", **output)
        said, has_passed = done.stdout or "", not done.returncode
    except Exception:
        said, has_passed = traceback.format_exc(), False
    verdict = "passed" if has_passed else "FAILED"
    print(f"{said}{name} {verdict} in {time.monotonic() - started:.0f} s\n", flush=True)
    return has_passed


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SERVERS)))
@click.option("-k", "only", default="", help="Passed on to pytest.")
@click.option(
    "--jobs", default=1, type=click.IntRange(1, clamp=True), help="Entries at once, each on its own servers."
)
def main(names, only, jobs):
    names = names or list(SERVERS)
    run = partial(passes, pytest_arguments=["-k", only], is_alone=min(jobs, len(names)) == 1)
    with ThreadPoolExecutor(jobs) as pool:
        failed = [
            name for name, has_passed in zip(names, pool.map(run, names), strict=True) if not has_passed
        ]
    sys.exit(f"Failed on {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
