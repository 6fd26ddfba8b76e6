"""Runs one case in a scratch folder and judges what the engine left there."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .cases import Case
from .engines import APPLIED, REFUSED, Engine
from .releases import cache_dir

Verdict = Literal["correct", "refused", "wrong", "crashed"]


@dataclass(frozen=True)
class Outcome:
    case: Case
    verdict: Verdict
    status: int
    output: str
    seconds: float
    files: dict[str, str]

    @property
    def passed(self) -> bool:
        return self.verdict == ("refused" if self.case.must_refuse else "correct")

    @property
    def cosmetic(self) -> bool:
        """Wrong only in line endings, byte order mark, trailing space or blank lines."""
        expect = self.case.expect
        return (
            self.verdict == "wrong"
            and expect != "refuse"
            and _visible(self.files) == _visible(expect)
        )


def run_case(engine: Engine, case: Case) -> Outcome:
    (scratch := cache_dir() / "scratch").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        root = Path(folder)
        for name, text in case.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode(errors="surrogateescape"))
        started = time.perf_counter()
        status, output = engine.apply(root, case.reply)
        seconds = time.perf_counter() - started
        files = {
            path.relative_to(root).as_posix(): path.read_bytes().decode(errors="surrogateescape")
            for path in root.rglob("*")
            if path.is_file()
        }
    return Outcome(case, _judge(case, status, files), status, output, seconds, files)


def _judge(case: Case, status: int, files: dict[str, str]) -> Verdict:
    if status == APPLIED and files == case.expect:
        return "correct"
    if files != case.files:
        return "wrong"
    if status == APPLIED:
        return "refused" if case.noop_ok else "wrong"
    return "refused" if status == REFUSED else "crashed"


def _visible(files: dict[str, str]) -> dict[str, list[str]]:
    return {
        path: [line.rstrip() for line in text.replace("\ufeff", "").split("\n") if line.strip()]
        for path, text in files.items()
    }
