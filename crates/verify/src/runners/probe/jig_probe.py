"""Records each test's result, and on request the lines it runs, in records.jsonl.

It runs in the project's own interpreter, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import traceback
from types import FrameType
from typing import Any

FOLDER = os.path.dirname(__file__)
with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as _file:
    SETTINGS = json.load(_file)
ONLY: list[str] = SETTINGS["only"]
FAIL_FAST: bool = SETTINGS["fail_fast"]
BRIEF: bool = SETTINGS["brief"]
# Set once a runner reports, so that runners started by its tests do not.
CLAIMED = "JIG_PROBE_CLAIMED"
MOST_FRAMES = 8
MOST_MESSAGE_CHARACTERS = 20_000


class Recorder:
    """The record of one process. Only the outermost test runner may claim it."""

    def __init__(self) -> None:
        self.paths: dict[str, str | None] = {}
        self.covered: set[tuple[str, int]] = set()
        self.this_statement: set[tuple[str, int]] = set()
        self.last_statement: set[tuple[str, int]] = set()
        self.test_name = ""

    @property
    def is_free(self) -> bool:
        return CLAIMED not in os.environ

    def claim(self) -> None:
        os.environ[CLAIMED] = "1"

    def release(self) -> None:
        os.environ.pop(CLAIMED, None)

    def project_path(self, filename: str) -> str | None:
        if filename not in self.paths:
            real = os.path.realpath(filename)
            # A sandbox may show the scratch tree at the project's own path.
            roots = (root + os.sep for root in SETTINGS["roots"])
            inner = next((real[len(root) :] for root in roots if real.startswith(root)), "")
            is_own = inner and "-packages" not in inner and os.path.isfile(real)
            self.paths[filename] = inner.replace(os.sep, "/") if is_own else None
        return self.paths[filename]

    def start_tracing(self) -> None:
        if SETTINGS["coverage"]:
            threading.settrace(self._on_call)
            sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if self.project_path(frame.f_code.co_filename) is None:
            return None
        return self._on_test_line if frame.f_code.co_name == self.test_name else self._on_line

    def _on_line(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line" and frame.f_lineno:
            place = (frame.f_code.co_filename, frame.f_lineno)
            self.covered.add(place)
            self.this_statement.add(place)
        return self._on_line

    def _on_test_line(self, _frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line" and self.this_statement:
            self.last_statement, self.this_statement = self.this_statement, set()
        return self._on_test_line

    def _by_path(self, places: set[tuple[str, int]]) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = {}
        for filename, line in list(places):
            lines.setdefault(self.project_path(filename) or filename, []).append(line)
        return lines

    def loaded(self) -> None:
        self._write({"loaded": self._by_path(self.covered)})

    def begin(self, test_name: str) -> None:
        self.test_name = test_name
        self.covered, self.this_statement, self.last_statement = set(), set(), set()
        # An earlier test may have switched tracing off, as a RecursionError does.
        self.start_tracing()

    def record(
        self, test_id: str, outcome: str, error: BaseException | None = None, message: str = ""
    ) -> None:
        test: dict[str, object] = {"id": test_id, "outcome": outcome}
        test["covered"] = self._by_path(self.covered)
        if outcome in ("failed", "not_loaded"):
            test["covered_last"] = self._by_path(self.this_statement or self.last_statement)
            if error is not None:
                test["frames"], message = self._explain(error)
            test["message"] = message[:MOST_MESSAGE_CHARACTERS]
        self._write({"test": test})

    def _explain(self, error: BaseException) -> tuple[list[dict[str, object]], str]:
        frames: list[dict[str, object]] = []
        lines: list[str] = []
        for frame in traceback.extract_tb(error.__traceback__):
            path = self.project_path(frame.filename)
            place: dict[str, object] = {"path": path, "line": frame.lineno}
            if path and frame.lineno and place not in frames:
                frames.append(place)
                lines.append(f"{path}:{frame.lineno}: in {frame.name}\n    {frame.line}\n")
        # The test's own line says what was expected, however deep the failure is.
        lines[1 : 1 - MOST_FRAMES] = []
        return frames, "".join(lines + traceback.format_exception_only(type(error), error))

    def _write(self, record: dict[str, object]) -> None:
        line = json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n"
        # Not open(): tests replace it with mocks.
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
        descriptor = os.open(os.path.join(FOLDER, "records.jsonl"), flags, 0o600)
        os.write(descriptor, line)
        os.close(descriptor)


RECORDER = Recorder()
