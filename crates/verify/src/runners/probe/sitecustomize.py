"""Loaded by every Python process of a check, because this folder leads PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys


def _run_shadowed_sitecustomize() -> None:
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def _start() -> None:
    import jig_probe

    if jig_probe.RECORDER.is_free:
        import jig_probe_unittest

        jig_probe_unittest.install()
        jig_probe.RECORDER.start_tracing()


_run_shadowed_sitecustomize()
_start()
