"""One worker process, from both ends of its pipe. Light to import."""

from __future__ import annotations

import dataclasses
import math
import multiprocessing
import os
import shutil
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cvstudio.engine.environment import worker_environment

if TYPE_CHECKING:
    from cvstudio.engine.fit import Dataset

# One server then loads the libraries for all workers. Windows cannot fork, and Apple's libraries do not survive it.
ARE_FORKED = sys.platform == "linux"
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.3  # for a cancelled job to end by itself, which keeps its worker warm
_STARTING = threading.Lock()  # starting a process changes state that all threads share


@dataclasses.dataclass(frozen=True)
class Stored:
    """A dataset whose arrays are in a private folder, where all workers map the same copy."""

    folder: Path
    details: dict[str, Any]

    @classmethod
    def of(cls, dataset: Dataset, folder: Path) -> Stored:
        import numpy as np

        details = dict(vars(dataset))
        for name in ("X", "y"):
            np.save(folder / f"{name}.npy", details.pop(name), allow_pickle=False)
        return cls(folder, details)

    def opened(self) -> Dataset:
        """To be held for one job only: Windows cannot delete a file that is mapped."""
        import numpy as np

        from cvstudio.engine.fit import Dataset

        X, y = (np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r")) for name in ("X", "y"))
        return Dataset(X=X, y=y, **self.details)


class WorkerProcess:
    """Used by one thread. Its methods raise BrokenExecutor when the process dies or is stopped."""

    def __init__(self, closed: threading.Event) -> None:
        self._closed = closed
        self._process: Any = None
        self._pipe: Any = None

    def be_ready(self) -> None:
        if self._process and self._process.is_alive():
            return
        self.stop()
        for method in ("forkserver", "spawn") if ARE_FORKED else ("spawn",):
            # The server listens in the temporary folder, whose path may be too long for a socket.
            with suppress(EOFError, OSError):
                self._start(multiprocessing.get_context(method))
                break
        else:
            raise BrokenExecutor
        self._reply(lambda: False)

    def _start(self, context: Any) -> None:
        if context.get_start_method() == "forkserver":
            context.set_forkserver_preload(["cvstudio.engine.preload"])
        with _STARTING, worker_environment():
            self._pipe, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_work, args=[theirs], daemon=True)
                process.start()
        self._process = process

    def answer(self, request: Any, cancelled: Callable[[], bool]) -> Any:
        self.be_ready()
        with suppress(OSError):
            self._pipe.send(request)
        reply = self._reply(cancelled)
        if isinstance(reply, str):
            raise RuntimeError(reply)
        return reply

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def _reply(self, cancelled: Callable[[], bool]) -> Any:
        deadline = math.inf
        with suppress(EOFError, OSError):
            while not self._closed.is_set() and time.monotonic() < deadline:
                if self._pipe.poll(_POLL_SECONDS):
                    return self._pipe.recv()
                if cancelled():
                    deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
        self.stop()
        raise BrokenExecutor


def _work(pipe: Any) -> None:
    folders: set[Path] = set()
    watcher = threading.Thread(target=_exit_with_parent, args=[folders], daemon=True)
    watcher.start()
    from cvstudio.engine.preload import run_fits

    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            stored, families, threads = pipe.recv()
            folders.add(stored.folder)
            try:
                reply: Any = run_fits(stored.opened(), families, threads)
            except Exception:
                reply = traceback.format_exc()
            pipe.send(reply)
    watcher.join()


def _exit_with_parent(folders: set[Path]) -> None:
    """A parent that was killed leaves its copy of the data behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        for folder in list(folders):
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
