"""Loads published skills, and compares each description with the one that PyYAML reads.

    python benches/skills.py REPOSITORY...

The skills are each repository's SKILL.md files at HEAD. Needs git, `$JIG` and `pip install pyyaml`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml  # type: ignore[import-untyped, unused-ignore]

# Jig cuts a longer description.
COMPARED_CHARACTERS = 1023


def git(repository: str, *words: str) -> bytes:
    return subprocess.check_output(["git", "-C", repository, *words])


def gist(description: str) -> str:
    return " ".join(description.split())[:COMPARED_CHARACTERS].rstrip()


def measure(repository: str, home: Path) -> str:
    """A row of the table. Each skill is loaded alone, since two may have one name."""
    paths = git(repository, "ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0")
    counts: Counter[str] = Counter()
    for number, path in enumerate(Path(it) for it in paths if Path(it).name == "SKILL.md"):
        text = git(repository, "show", f"HEAD:{path}")
        config = home / str(number)
        folder = config / "jig/skills" / path.parent.name
        folder.mkdir(parents=True)
        (folder / path.name).write_bytes(text)
        command = [os.environ.get("JIG", "jig"), "skills", "list", "--json", "--root", str(home)]
        env = os.environ | {"XDG_CONFIG_HOME": str(config), "HOME": str(config)}
        listed = json.loads(subprocess.check_output(command, env=env))
        expected = gist(next(yaml.safe_load_all(text))["description"])
        counts["files"] += 1
        counts["same"] += [gist(it["description"]) for it in listed["skills"]] == [expected]
        counts["warned"] += bool(listed["problems"])
    commit = git(repository, "rev-parse", "--short=10", "HEAD").decode().strip()
    cells = [repository, f"`{commit}`", f"{counts['same']} of {counts['files']}", counts["warned"]]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("| Collection | Commit | Load, with the same description | With a warning |")
    print("| --- | --- | --- | --- |")
    for repository in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as home:
            print(measure(repository, Path(home)))


if __name__ == "__main__":
    main()
