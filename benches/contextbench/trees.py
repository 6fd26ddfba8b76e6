"""Source trees, unpacked once into the XDG cache. No downloaded code is ever run."""

from __future__ import annotations

import os
import subprocess
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, PyPISimple

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "contextbench"


class BenchError(Exception):
    """A failure that is reported in one line, without a traceback."""


@dataclass(frozen=True, order=True)
class Tree:
    """A released package."""

    kind: Literal["sdist", "crate"]
    name: str
    version: str

    @property
    def path(self) -> Path:
        return CACHE / "trees" / f"{self.name}-{self.version}"


def prepare(tree: Tree) -> Path:
    """Put `tree` in the cache unless it is there. An interrupted call leaves no partial tree."""
    if not tree.path.is_dir():
        tree.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as name:
            scratch = Path(name)
            download = _download_sdist if tree.kind == "sdist" else _download_crate
            _unpack(download(tree, scratch), scratch / "out").rename(tree.path)
    return tree.path


def read_lines(path: Path) -> list[str]:
    """Lines as an editor numbers them: only a line feed ends one."""
    return path.read_bytes().decode(errors="replace").removesuffix("\n").split("\n")


@cache
def sdists(project: str) -> list[DistributionPackage]:
    with _index() as index:
        packages = index.get_project_page(project).packages
    return [package for package in packages if package.package_type == "sdist"]


def _index() -> PyPISimple:
    return PyPISimple(os.environ.get("PIP_INDEX_URL", PYPI_SIMPLE_ENDPOINT))


def _run(*command: str, cwd: Path | None = None) -> bytes:
    done = subprocess.run(command, cwd=cwd, capture_output=True, check=False)
    if done.returncode:
        raise BenchError(f"{' '.join(command)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _download_sdist(tree: Tree, scratch: Path) -> Path:
    matches = [package for package in sdists(tree.name) if package.version == tree.version]
    if not matches:
        raise BenchError(f"no source distribution of {tree.name} {tree.version}")
    package = min(matches, key=lambda match: match.filename)
    with _index() as index:
        index.download_package(package, scratch / package.filename, verify=True)
    return scratch / str(package.filename)


def _download_crate(tree: Tree, scratch: Path) -> Path:
    _run("cargo", "info", f"{tree.name}@{tree.version}", cwd=scratch)
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for archive in sorted(home.glob(f"registry/cache/*/{tree.name}-{tree.version}.crate")):
        return archive
    raise BenchError(f"cargo did not download {tree.name} {tree.version}")


def _unpack(archive: Path, out: Path) -> Path:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(out)
    else:
        with tarfile.open(archive) as tar:
            tar.extractall(out, (member for member in tar if member.isfile()), filter="data")
    (root,) = (entry for entry in out.iterdir() if entry.is_dir())
    return root
