"""Builds that their makers publish for Maven."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from swkeys.cli.local.packages import cache_folder


def fetch(artifact, folder):
    assert shutil.which("mvn"), f"Fetching {artifact} needs Maven: install it, so that `mvn` is on PATH."
    arguments = [f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    subprocess.run(["mvn", "-q", "-B", "dependency:copy", *arguments], check=True, cwd=folder)


def cached(name, build):
    """The cache's folder of that name. The first time, `build(folder)` makes it in a temporary folder."""
    home = cache_folder() / name
    if not home.exists():
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            build(built := Path(scratch, name))
            for path in (built, *built.rglob("*")):
                path.chmod(0o755)
            built.rename(home)
    return home


def unpack(artifact, folder):
    with tempfile.TemporaryDirectory() as download:
        fetch(artifact, download)
        shutil.unpack_archive(next(Path(download).glob("*.zip")), folder)
