"""Kernels are compiled once, and again only when their code changes."""

import os
import subprocess
import sys
from pathlib import Path

from swkeys.keywords import kernel_cache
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


def test_a_change_in_an_imported_module_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_PACKAGE", tmp_path)
    (tmp_path / "caller.py").write_text("from swkeys.keywords.callee import step\n")
    stamps = set()
    for body in ("step = 1", "step = 2"):
        (tmp_path / "callee.py").write_text(body)
        kernel_cache._source_and_imports.cache_clear()
        stamps.add(kernel_cache.source_stamp.__wrapped__(tmp_path / "caller.py"))
    assert len(stamps) == 2


def test_an_install_with_no_writable_folder_uses_the_kernels_it_came_with():
    warm_up()
    job = (
        "import os; os.access = lambda *_: False; from swkeys.keywords.warmup import warm_up; warm_up();"
        "from swkeys.keywords.kernel_cache import cache_folder; print(cache_folder())"
    )
    done = subprocess.run([sys.executable, "-c", job], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert "swkeys-kernels-" in done.stdout
    assert not Path(done.stdout.strip()).exists()


EVERYTHING = """
import gc
from numba.core.registry import CPUDispatcher
from swkeys import Extractor, Options
from swkeys.keywords.scoring.registry import METHODS
from swkeys.keywords.warmup import warm_up
from tests.keywords.test_extractor import Known
from tests.keywords.test_languages import TEXTS
from tests.keywords.test_papers import BARBELL

def loaded():
    compiled = (item for item in gc.get_objects() if type(item) is CPUDispatcher)
    kernels = (item for item in compiled if item.targetoptions.get("nogil"))
    return {(kernel.py_func.__qualname__, str(types)) for kernel in kernels for types in kernel.signatures}

warm_up()
warmed = loaded()
for method in METHODS:
    for lists in ({}, {"blocked": ["pear"], "synonyms": {"tin": "zinc"}}):
        extractor = Extractor(Options(method=method, **lists))
        for text in (*TEXTS.values(), BARBELL, "", "A tem-\\nperature."):
            extractor.extract(text, Known()), extractor.explain(text), extractor.query_terms(text)
print(sorted(loaded() - warmed))
"""


def test_warming_up_leaves_nothing_to_compile():
    done = subprocess.run(
        [sys.executable, "-c", EVERYTHING], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert done.stdout == "[]\n", done.stderr


def test_warming_up_loads_no_parser_and_no_graph_library():
    warm_up()
    job = "import sys; from swkeys.keywords.warmup import warm_up; warm_up(); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", job], text=True).split()
    assert "numba" in imported
    assert not {"selectolax", "pyromark", "networkx"} & {*imported}
