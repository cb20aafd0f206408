"""Kernels are compiled once, and again only when their code changes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from swkeys.keywords.compiling import cache as kernel_cache
from swkeys.keywords.warmup import warm_up

KERNEL = """
from swkeys.keywords.compiled import kernel
@kernel
def answer():
    return {}
print(answer())
"""


def test_a_kernel_is_compiled_once_and_announced(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, tmp_path / "job.py"], env=environment, capture_output=True, text=True, check=True
        )
        return int(done.stdout), "compiling" in done.stderr

    (tmp_path / "job.py").write_text(KERNEL.format(1))
    assert [run(), run()] == [(1, True), (1, False)]
    (tmp_path / "job.py").write_text(KERNEL.format(2))
    assert run() == (2, True)


def test_another_release_of_numba_caches_through_its_public_interface(tmp_path):
    other = "import numba\nnumba.version_info = numba.version_info._replace(short=(9, 9))"
    hits = "print(sum(answer.stats.cache_hits.values()), type(answer._cache).__name__)"
    (tmp_path / "job.py").write_text(other + KERNEL.format(7) + hits)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for expected, is_first in (("7 0 FunctionCache", True), ("7 1 FunctionCache", False)):
        done = subprocess.run(
            [sys.executable, tmp_path / "job.py"], env=environment, capture_output=True, text=True, check=True
        )
        assert (done.stdout.split(), "compiling" in done.stderr) == (expected.split(), is_first)


def test_a_change_in_an_imported_module_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_PACKAGE", tmp_path)
    (tmp_path / "caller.py").write_text("from swkeys.keywords.callee import step\n")
    stamps = set()
    for body in ("step = 1", "step = 2"):
        (tmp_path / "callee.py").write_text(body)
        kernel_cache._source_and_imports.cache_clear()
        stamps.add(kernel_cache.source_stamp.__wrapped__(tmp_path / "caller.py"))
    assert len(stamps) == 2


READ_ONLY_INSTALL = """
import json, os, sys
os.access = lambda *_: False
from swkeys import Extractor, Options
from swkeys.keywords.compiled import KERNELS
from swkeys.keywords.compiling.cache import cache_folder
from swkeys.keywords.compiling.signatures import example_calls
from swkeys.keywords.scoring.registry import METHODS
from swkeys.keywords.warmup import warm_up

def loaded():
    return {(kernel, types) for kernel in KERNELS for types in kernel.signatures}

def named(pairs):
    return sorted(f"{kernel.__module__}.{kernel.__name__}{types}" for kernel, types in pairs)

warm_up()
warmed, modules = loaded(), [*sys.modules]
declared = {(k, tuple(map(k.typeof_pyval, call))) for k in KERNELS for call in example_calls(k.py_func)}

from tests.keywords.test_extractor import Known
from tests.keywords.test_languages import TEXTS
from tests.keywords.test_papers import BARBELL

for method in METHODS:
    for lists in ({}, {"blocked": ["pear"], "synonyms": {"tin": "zinc"}}):
        extractor = Extractor(Options(method=method, **lists))
        for text in (*TEXTS.values(), BARBELL, "", "A tem-\\nperature."):
            extractor.extract(text, Known()), extractor.explain(text), extractor.query_terms(text)
undeclared = named(pair for pair in warmed - declared if example_calls(pair[0].py_func))
found = {"late": named(loaded() - warmed), "wrong": undeclared, "unused": named(declared - warmed)}
print(json.dumps(found | {"modules": modules, "folder": str(cache_folder())}))
"""


@pytest.fixture(scope="module")
def warmed():
    """What a new process found on warming up and then trying everything, with no folder to write to."""
    warm_up()
    job = [sys.executable, "-c", READ_ONLY_INSTALL]
    done = subprocess.run(job, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"notices": done.stderr}


def test_an_install_with_no_writable_folder_uses_the_kernels_it_came_with(warmed):
    assert warmed["notices"] == ""
    assert "swkeys-kernels-" in warmed["folder"]
    assert not Path(warmed["folder"]).exists()


def test_warming_up_leaves_nothing_to_compile(warmed):
    assert warmed["late"] == []


def test_kernels_are_called_with_the_types_that_they_declare(warmed):
    assert warmed["wrong"] == warmed["unused"] == []


def test_warming_up_loads_no_parser_no_graph_library_and_none_of_the_compiler(warmed):
    assert "numba" in warmed["modules"]
    assert not {"selectolax", "pyromark", "networkx", "numba.np.linalg"} & {*warmed["modules"]}


@pytest.mark.parametrize("has_compilers", [True, False])
def test_missing_kernels_are_compiled_by_other_processes_or_else_by_this_one(has_compilers, tmp_path):
    warm_up()
    job = f"""
import sys, numpy
from swkeys.keywords.compiling.cache import cache_folder
for index in cache_folder().glob("*places_of*.nbi"):
    index.unlink()
from swkeys.keywords.tables import hash_slots, places_of
sys.executable += "" if {has_compilers} else "-missing"
keys = numpy.array([7, 5], numpy.uint64)
print(places_of(hash_slots(keys), keys, numpy.array([5, 6], numpy.uint64)), len(places_of.stats.cache_misses))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", job], env=environment, capture_output=True, text=True)
    assert done.stdout == f"[ 1 -1] {int(not has_compilers)}\n", done.stderr
