"""Counts what `jig review --no-model` reports over consecutive commits of real projects.

    python3 benches/review.py [--jig PATH] [--commits 100] REPOSITORY...

Each commit on the first-parent line that ends at HEAD is reviewed against its parent. They were
all accepted by the project, so a finding is false unless reading it shows otherwise; every one is
printed for that. The repositories may be bare, and are only read.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(jig: str, repository: Path, commits: int) -> int:
    """Prints one repository's findings and totals, and returns how many findings there were."""
    with tempfile.TemporaryDirectory() as clone:
        output("git", "clone", "--quiet", "--shared", "--no-checkout", repository, clone)
        log = output("git", "-C", clone, "rev-list", "--first-parent", f"-{commits + 1}", "HEAD")
        line = log.split()
        if len(line) <= commits:
            sys.exit(f"{repository} has only {len(line) - 1} commits with a parent")
        findings, gaps, started = 0, 0, time.monotonic()
        for head, base in itertools.pairwise(line):
            flags = ["--no-model", "--json", "--root", clone, "--base", base, "--head", head]
            review = json.loads(output(jig, "review", *flags))
            gaps += sum(it["reason"] in ("too_large", "unavailable") for it in review["unreviewed"])
            for it in review["findings"]:
                findings += 1
                print(f"  {head[:10]} {it['path']}:{it['line']}: {it['description']}", flush=True)
        seconds = (time.monotonic() - started) / commits
    print(
        f"{repository} at {line[0][:10]}: {findings} findings in {commits} commits, "
        f"{gaps} files unread, {seconds:.2f} s a commit",
        flush=True,
    )
    return findings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--jig", default="target/release/jig")
    parser.add_argument("--commits", type=int, default=100)
    arguments = parser.parse_args()
    total = sum(measure(arguments.jig, it, arguments.commits) for it in arguments.repositories)
    print(f"total: {total} findings")


if __name__ == "__main__":
    main()
