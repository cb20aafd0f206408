"""Code for a worker's interpreters to run as they start, which changes how its pool works."""

SPAWNING = """
import sys
import billiard

if any("billiard" in argument for argument in sys.orig_argv):
    print("A process was spawned", file=sys.stderr)
else:
    billiard.set_start_method("spawn")
"""
"""As on macOS."""

BROKEN_POOL = """
from celery import current_app, signals

signals.worker_process_init.connect(lambda **_: current_app.tasks.pop("swkeys.tag"), weak=False)
"""


def with_start_up_code(folder, code):
    """The variables that make Python run it."""
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": folder}
