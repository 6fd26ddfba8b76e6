"""The pytest plug-in that feeds the recorder."""

from __future__ import annotations

import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from jig_probe import BRIEF, FAIL_FAST, ONLY, RECORDER


def pytest_configure(config: pytest.Config) -> None:
    if not RECORDER.is_free:
        return
    RECORDER.claim()
    config.add_cleanup(RECORDER.release)
    config.pluginmanager.register(Reporter())
    # Older versions lack the hook's argument, and refuse a plug-in that asks for it.
    if ONLY and hasattr(pytest, "version_tuple"):
        config.pluginmanager.register(FileFilter())
    # Under the project's own -x, the tests after a failure would have no result to compare with.
    config.option.maxfail = 1 if FAIL_FAST else 0
    if BRIEF:
        # Rewriting assertions and rendering tracebacks take longer than most tests.
        config.option.tbstyle = "native"
        hooks = (it for it in sys.meta_path if type(it).__name__ != "AssertionRewritingHook")
        sys.meta_path[:] = list(hooks)


def own_part(explanation: str) -> str:
    """A collection error without pytest's preamble and the frames outside the project."""
    kept, is_foreign = [], False
    for line in explanation.splitlines():
        if not line.startswith(" "):
            is_frame = ": in " in line and line.startswith(("/", "../", "<frozen"))
            is_preamble = line.startswith(("ImportError while importing", "Hint: ", "Traceback:"))
            is_foreign = is_frame or is_preamble
        if not is_foreign:
            kept.append(line)
    return "\n".join(kept)


class FileFilter:
    """Saves importing the files that hold none of the wanted tests."""

    def __init__(self) -> None:
        self.wanted = {Path(test_id.split("::")[0]).name for test_id in ONLY} | {"__init__.py"}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_other = collection_path.name not in self.wanted and collection_path.is_file()
        return True if is_other else None


class Reporter:
    def __init__(self) -> None:
        self.error: BaseException | None = None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if ONLY:
            by_id = {item.nodeid: item for item in items}
            chosen: dict[str, pytest.Item] = {}
            for wanted in ONLY:
                # A file stands for the tests in it, and a test for its cases.
                members = (it for it in by_id if it.startswith((wanted + "::", wanted + "[")))
                for name in [wanted] if wanted in by_id else members:
                    chosen[name] = by_id[name]
            items[:] = chosen.values()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            RECORDER.record(report.nodeid, "not_loaded", message=own_part(report.longreprtext))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> None:
        RECORDER.loaded()

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        RECORDER.begin(nodeid.split("[")[0].split("::")[-1])
        RECORDER.record(nodeid, "started")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        # Read afterwards, since pytest's unittest support fills it in during this hook.
        yield
        self.error = call.excinfo.value if call.excinfo else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            # pytest explains a doctest's failure better than its exception does.
            error = None if "doctest" in type(self.error).__module__ else self.error
            RECORDER.record(report.nodeid, "failed", error, "" if error else report.longreprtext)
        elif report.skipped or (report.passed and report.when == "call"):
            RECORDER.record(report.nodeid, report.outcome)
