"""The variables that a worker process starts with. Light to import."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

_LOADER_PATH = "DYLD_LIBRARY_PATH"


def openmp_environment() -> dict[str, str]:
    """One OpenMP library on a Mac. Nothing in a frozen program, or where scikit-learn has no copy, as with conda.

    LightGBM's and XGBoost's wheels load `@rpath/libomp.dylib`, and look for it only where Homebrew or MacPorts put it.
    Without it they cannot load, and with it they crash beside scikit-learn's own copy. The loader tries
    DYLD_LIBRARY_PATH before any such place, but reads it only when a process starts, so only workers load them.
    """
    package = find_spec("sklearn") if sys.platform == "darwin" and not getattr(sys, "frozen", False) else None
    folder = package and package.origin and Path(package.origin).with_name(".dylibs")
    if not folder or not (folder / "libomp.dylib").exists():
        return {}
    return {_LOADER_PATH: os.pathsep.join(filter(None, [str(folder), os.environ.get(_LOADER_PATH)]))}


@contextmanager
def worker_environment() -> Iterator[None]:
    """For the processes that are started meanwhile, and not for other programs that the window opens."""
    # They import from where we do, and never from the user's working folder.
    wanted = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(sys.path), **openmp_environment()}
    before = {name: os.environ.get(name) for name in wanted}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
