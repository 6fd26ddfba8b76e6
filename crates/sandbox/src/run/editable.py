"""Points editable installs at the scratch tree, in interpreters that live outside the project.

Every Python process of a command loads this as sitecustomize, so it keeps to the standard
library of Python 3.8.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys

FOLDER = os.path.dirname(__file__)
STANDARD_LIBRARY = os.path.realpath(os.path.dirname(os.__file__))
with open(os.path.join(FOLDER, "roots"), "rb") as _file:
    ROOT, ORIGIN = (os.fsdecode(path) for path in _file.read().split(b"\0"))


def _is_under(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _moved(path: str) -> str:
    real = os.path.realpath(path)
    inner = real[len(ORIGIN) :]
    is_the_projects = _is_under(real, ORIGIN) and not _is_under(real, ROOT)
    is_installed = "-packages" in inner or _is_under(real, STANDARD_LIBRARY)
    return ROOT + inner if is_the_projects and not is_installed else path


def _redirect(finder: object) -> None:
    """Wrap an installer's import hook, which maps a module's name to a path in the project."""
    find_spec = getattr(finder, "find_spec", None)
    if find_spec is None:
        return

    def redirected(
        name: str, *rest: object, **named: object
    ) -> importlib.machinery.ModuleSpec | None:
        spec: importlib.machinery.ModuleSpec | None = find_spec(name, *rest, **named)
        if spec and spec.has_location and spec.origin and _moved(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, _moved(spec.origin))
        return spec

    setattr(finder, "find_spec", redirected)  # noqa: B010


def _run_shadowed_sitecustomize() -> None:
    later = sys.path[sys.path.index(FOLDER) + 1 :] if FOLDER in sys.path else []
    spec = importlib.machinery.PathFinder.find_spec(
        "sitecustomize", [entry for entry in later if entry != FOLDER]
    )
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.path[:] = [_moved(entry) if os.path.isabs(entry) else entry for entry in sys.path]
for _finder in sys.meta_path:
    if "editable" in getattr(_finder, "__module__", ""):
        _redirect(_finder)
_run_shadowed_sitecustomize()
