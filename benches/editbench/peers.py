"""Installs the pinned peer engines into the cache. git and GNU patch come from the system."""

import subprocess
import sys
from pathlib import Path

from .releases import cache_dir

AIDER = "aider-chat==0.86.2"
MPATCH = "mpatch@1.8.1"
NODE_PACKAGES = (
    "@openai/codex@0.177.3",
    "@google/gemini-cli-core@0.61.0",
    "@mariozechner/pi-coding-agent@0.73.1",
)


def peers_dir() -> Path:
    return cache_dir() / "peers"


def install() -> None:
    root = peers_dir()
    (root / "node").mkdir(parents=True, exist_ok=True)
    for command in (
        [sys.executable, "-m", "venv", "aider"],
        ["aider/bin/pip", "install", "--quiet", "--disable-pip-version-check", AIDER],
        [
            "npm",
            "install",
            "--prefix=node",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            *NODE_PACKAGES,
        ],
        ["cargo", "install", "--root=mpatch", "--no-default-features", MPATCH],
    ):
        subprocess.run(command, cwd=root, check=True)
    # The codex binary acts as its patch tool, and nothing else, when started under this name.
    link = root / "apply_patch"
    link.unlink(missing_ok=True)
    link.symlink_to(next(root.glob("node/node_modules/@openai/codex-*/vendor/*/bin/codex")))
