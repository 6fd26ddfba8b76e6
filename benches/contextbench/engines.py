"""The engines under test. Each is built for one tree and then answers tasks on it."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Protocol

import bm25s

from .scoring import BUDGET, Answer, Item, count_tokens
from .trees import CACHE, BenchError, read_lines

SOURCE_SUFFIXES = frozenset(
    f".{name}"
    for name in [
        "py",
        "pyx",
        "rs",
        "go",
        "js",
        "jsx",
        "mjs",
        "ts",
        "tsx",
        "java",
        "c",
        "h",
        "cc",
        "cpp",
        "hpp",
    ]
)
WINDOW_LINES = 40
JIG_TIMEOUT_SECONDS = 120


class Engine(Protocol):
    def answer(self, task: str) -> Answer: ...


def source_files(root: Path) -> list[str]:
    found = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(
        path.as_posix()
        for path in found
        if path.suffix in SOURCE_SUFFIXES and not any(part[0] == "." for part in path.parts)
    )


def pack(root: Path, ranking: list[str], candidates: Iterable[Item]) -> Answer:
    """Fill the budget with `candidates` in order, cutting the last one short."""
    items: list[Item] = []
    parts: list[str] = []
    left = BUDGET
    for item in candidates:
        header = f"\n# {item.path}:{item.start_line}\n"
        left -= count_tokens(header)
        kept: list[str] = []
        for line in read_lines(root / item.path)[item.start_line - 1 : item.end_line]:
            left -= count_tokens(line + "\n")
            if left < 0:
                break
            kept.append(line + "\n")
        if kept:
            items.append(Item(item.path, item.start_line, item.start_line + len(kept) - 1))
            parts += [header, *kept]
        if left < 0:
            break
    return Answer(ranking, items, "".join(parts))


def whole_file(root: Path, path: str) -> Item:
    return Item(path, 1, len(read_lines(root / path)))


class Bm25:
    """Stock BM25 over source files, or over fixed windows with files ranked by their best one."""

    def __init__(self, root: Path, window: int | None = None) -> None:
        self.root = root
        self.items: list[Item] = []
        texts = []
        for path in source_files(root):
            lines = read_lines(root / path)
            step = window or len(lines)
            for start in range(0, len(lines), step):
                self.items.append(Item(path, start + 1, min(start + step, len(lines))))
                texts.append("\n".join([path, *lines[start : start + step]]))
        self.index = bm25s.BM25()
        self.index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)

    def answer(self, task: str) -> Answer:
        (words,) = bm25s.tokenize(task, return_ids=False, show_progress=False)
        order = (-self.index.get_scores(words or [""])).argsort(kind="stable")
        items = [self.items[position] for position in order]
        return pack(self.root, list(dict.fromkeys(item.path for item in items)), items)


class Aider:
    """The file order of aider's repo map, given the mentions aider finds in the task."""

    def __init__(self, root: Path) -> None:
        try:
            from aider.io import InputOutput
            from aider.repomap import RepoMap
        except ImportError as error:
            raise BenchError("this engine needs the aider-chat package") from error

        class CachedElsewhere(RepoMap):  # type: ignore[misc]
            TAGS_CACHE_DIR = str(CACHE / "aider" / root.name)

        self.root = root
        self.files = source_files(root)
        self.map = CachedElsewhere(root=str(root), io=InputOutput(pretty=False, fancy_input=False))

    def mentions(self, task: str) -> tuple[set[str], set[str]]:
        """File names and identifiers, by the same calls that aider's chat loop makes."""
        from aider.coders.base_coder import Coder

        coder = SimpleNamespace(get_all_relative_files=lambda: self.files)
        identifiers = Coder.get_ident_mentions(coder, task)
        names = Coder.get_file_mentions(coder, task, ignore_current=True)
        return names | Coder.get_ident_filename_matches(coder, identifiers), identifiers

    def answer(self, task: str) -> Answer:
        paths = [str(self.root / path) for path in self.files]
        tags = self.map.get_ranked_tags([], paths, *self.mentions(task))
        ranking = list(dict.fromkeys(tag[0] for tag in tags))
        return pack(self.root, ranking, (whole_file(self.root, path) for path in ranking))


class Jig:
    """The command in $JIG, started once per task."""

    def __init__(self, root: Path) -> None:
        program = shlex.split(os.environ.get("JIG", ""))
        if not program:
            raise BenchError("set JIG to the jig executable")
        self.command = [*program, "context", "--root", str(root), "--budget", str(BUDGET), "--json"]

    def answer(self, task: str) -> Answer:
        with tempfile.TemporaryDirectory() as scratch:
            task_file = Path(scratch) / "task.md"
            task_file.write_text(task, encoding="utf-8")
            try:
                done = subprocess.run(
                    [*self.command, "--task-file", str(task_file)],
                    stdout=subprocess.PIPE,
                    timeout=JIG_TIMEOUT_SECONDS,
                    check=True,
                )
            except (OSError, subprocess.SubprocessError) as error:
                raise BenchError(f"jig failed: {error}") from error
        try:
            reply = json.loads(done.stdout)
            items = [
                Item(str(item["path"]), int(item["start_line"]), int(item["end_line"]))
                for item in reply["items"]
            ]
            return Answer([str(path) for path in reply["ranking"]], items, str(reply["text"]))
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"jig's output is not the expected JSON: {error!r}") from error


ENGINES: dict[str, Callable[[Path], Engine]] = {
    "jig": Jig,
    "bm25": Bm25,
    "bm25-windows": lambda root: Bm25(root, WINDOW_LINES),
    "aider": Aider,
}
