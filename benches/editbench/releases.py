"""Downloads pinned releases with the ordinary clients and reads their source files."""

import io
import os
import posixpath
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Client = Literal["pip", "npm", "cargo", "apt"]


@dataclass(frozen=True)
class Pair:
    """Two releases of one project, spelled as their client spells them."""

    client: Client
    old: str
    new: str
    languages: str  # space-separated: which of the project's files to use


def cache_dir() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base) / "jig-editbench"


def read_release(client: Client, spec: str) -> dict[str, bytes]:
    """Returns a release's files by path. Nothing in it is unpacked, built or run."""
    archive = cache_dir() / "releases" / f"{client}-{spec.replace('/', '_')}"
    if not archive.exists():
        _download(client, spec, archive)
    if client == "pip":
        with zipfile.ZipFile(archive) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}
    if client == "apt":
        tar = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", archive])
        files = {name: data for name, data in _members(tar) if name.endswith(".go")}
        root = posixpath.commonpath(list(files))
        return {posixpath.relpath(name, root): data for name, data in files.items()}
    return {name.partition("/")[2]: data for name, data in _members(archive.read_bytes())}


def _members(data: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        for member in tar:
            if member.isfile() and (stream := tar.extractfile(member)):
                yield member.name, stream.read()


def _download(client: Client, spec: str, target: Path) -> None:
    command = {
        "pip": ["pip", "download", "--no-deps", "--only-binary=:all:", spec],
        "npm": ["npm", "pack", "--ignore-scripts", "--no-update-notifier", spec],
        "cargo": ["cargo", "info", spec],  # leaves the .crate in cargo's own cache
        "apt": ["apt-get", "download", spec],
    }[client]
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            hint = "(run `apt-get update` first)" if client == "apt" else ""
            raise SystemExit(f"`{' '.join(command)}` failed {hint}\n{done.stderr}")
        if client == "cargo":
            home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
            shutil.copy(
                next(home.glob(f"registry/cache/*/{spec.replace('@', '-')}.crate")), scratch
            )
        next(Path(scratch).iterdir()).replace(target)
