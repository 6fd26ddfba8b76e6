"""Measures `pinpoint` on bugs from packages that it was not developed on.

    python3 benches/eval/pinpoint.py fetch DIR   # downloads the releases, and pytest
    python3 benches/eval/pinpoint.py suite DIR   # has `jig eval generate` make the bugs
    python3 benches/eval/pinpoint.py run DIR     # runs the three arms; run it again to resume
    python3 benches/eval/pinpoint.py table DIR

`fetch` runs the packages' build hooks, unconfined. Needs Python 3.11.4 or later, and git.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

SEED = 1
INJECTED_EACH = 7
MOST_EDITS = 60
# A release counts as a bug fix if it changes no more lines of code than this.
MOST_FIX_LINES = 30
# Bugs are injected into each package's last release. The others are its history.
RELEASES = {
    "parse": """1.6.6 1.7.0 1.8.0 1.8.1 1.8.2 1.8.4 1.9.0 1.9.1 1.10.0 1.11.0 1.11.1 1.12.0 1.12.1
        1.13.0 1.13.1 1.14.0 1.15.0 1.16.0 1.17.0 1.18.0 1.19.0 1.19.1 1.20.0 1.20.1 1.20.2""",
    "titlecase": "2.0.0 2.1.0 2.2.0 2.3 2.4 2.4.1",
    "jsonpointer": "2.0 2.1 2.2 2.3 2.4 3.0.0",
    "shortuuid": "1.0.8 1.0.9 1.0.10 1.0.11 1.0.12 1.0.13",
    "uritemplate": "4.1.1",
}
TESTS = {"titlecase": "titlecase/tests.py", "jsonpointer": "tests.py"}
TOOLS = """pytest==8.3.4 setuptools==75.6.0 setuptools-scm==8.1.0 wheel==0.45.1 hatchling==1.27.0
    hatch-vcs==0.4.0 poetry-core==1.9.1"""
ARMS = {"rules": ["--no-model"], "both": ["--model", "embedded"]}
ARMS["model"] = [*ARMS["both"], "--no-rules"]
TITLES = {"both": "Model and rules", "rules": "Rules alone", "model": "Model alone"}


def fetch(folder: Path) -> None:
    """Make a repository of each package, with one commit for each release."""
    python = folder / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", *TOOLS.split()], check=True)
    when = "2000-01-01T00:00:00Z"  # fixed, so that the commits have the same ids everywhere
    env = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    git = ["git", "-c", "user.name=releases", "-c", "user.email=releases@example.invalid"]
    for package, versions in RELEASES.items():
        root = folder / "packages" / package
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        subprocess.run([*git, "init", "-q"], cwd=root, check=True)
        for version in versions.split():
            subprocess.run([*git, "rm", "-rqf", "--ignore-unmatch", "."], cwd=root, check=True)
            unpack(download(python, package, version, folder / "sdists"), root)
            for words in (["add", "-Af"], ["commit", "-qm", f"{package} {version}"]):
                subprocess.run(git + words, cwd=root, env=env, check=True)


def download(python: Path, package: str, version: str, cache: Path) -> Path:
    into = cache / f"{package}-{version}"
    if not any(into.glob("*.tar.gz")):
        pip = [str(python), "-m", "pip", "download", "-q", "--no-deps", "--no-build-isolation"]
        only = ["--no-binary", package, f"{package}=={version}"]
        subprocess.run([*pip, "-d", str(into), *only], check=True)
    return next(into.glob("*.tar.gz"))


def unpack(sdist: Path, root: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sdist) as archive:
        archive.extractall(scratch, filter="data")
        top = next(Path(scratch).iterdir())
        shutil.copytree(top, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.egg-info"))


def jig(folder: Path, *words: object) -> None:
    path = f"{folder / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"
    command = [os.environ.get("JIG", "jig"), "eval", *map(str, words)]
    subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, check=True)


def suite(folder: Path) -> None:
    tasks = []
    for package, versions in RELEASES.items():
        check = "python -m pytest -q -p no:cacheprovider -o addopts= -o 'pythonpath=. src'"
        check = f"{check} {TESTS.get(package, '')}".strip()
        sources = {"injected": f"--kinds line --count {INJECTED_EACH} --seed {SEED}"}
        if len(versions.split()) > 1:
            sources["history"] = (
                f"--kinds history --count 99 --visible-tests --max-lines {MOST_FIX_LINES}"
            )
        for source, flags in sources.items():
            part = folder / f"{package}-{source}.json"
            if not part.exists():
                where = ["--root", f"packages/{package}", "--check", check, "--out", part]
                try:
                    jig(folder, "generate", *where, *flags.split())
                except subprocess.CalledProcessError as error:
                    if error.returncode != 1:  # 1 says that there is no such task
                        raise
                    continue
            tasks += json.loads(part.read_text())["tasks"]
    (folder / "suite.json").write_text(json.dumps({"name": "pinpoint", "tasks": tasks}, indent=1))
    print(len(tasks), "tasks")


def run(folder: Path) -> None:
    # The edits tried are the bound, and not the clock, so that a busy machine scores the same.
    limits = ["--max-steps", MOST_EDITS, "--max-time", 86_400, "--jobs", 1]
    for arm, flags in ARMS.items():
        jig(folder, "run", "suite.json", "--report", f"{arm}.json", *limits, *flags)


def table(folder: Path) -> None:
    """Print the table, but only of whole arms."""
    total = len(json.loads((folder / "suite.json").read_text())["tasks"])
    print("| Arm | Injected: pass | exact | From releases: pass | exact | Not scored |")
    print("| --- | --- | --- | --- | --- | --- |")
    for arm, title in TITLES.items():
        path = folder / f"{arm}.json"
        runs: list[dict[str, Any]] = json.loads(path.read_text())["tasks"] if path.exists() else []
        if len(runs) != total:
            print(f"| {title} | not finished | | | | |")
            continue
        scored = [it for it in runs if it["verdict"] in ("solved", "failed")]
        cells = []
        for kind in ("line", "history"):
            some = [it for it in scored if kind in it["tags"]]
            cells.append(f"{sum(it['matched'] for it in some)} of {len(some)}")
            cells.append(str(sum(it.get("exact", False) for it in some)))
        print(f"| {title} | {' | '.join(cells)} | {total - len(scored)} |")


def main() -> None:
    steps = {step.__name__: step for step in (fetch, suite, run, table)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    steps[arguments.step](arguments.folder.resolve())


if __name__ == "__main__":
    main()
