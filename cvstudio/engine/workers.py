"""Where fits run. Light to import, so that workers can warm up while the program loads."""

from __future__ import annotations

import math
import os
import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, InvalidStateError
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Protocol

import psutil

from cvstudio.engine.process import ARE_FORKED, Stored, WorkerProcess
from cvstudio.errors import InputError
from cvstudio.i18n import message
from cvstudio.temporary_files import scratch_folder

if TYPE_CHECKING:
    from cvstudio.engine.fit import Dataset, Family, Outcome

_IDLE_WORKER_BYTES = 400_000_000  # its libraries, and the prepared rows that it keeps
_MOST_ON_WINDOWS = 61
_PATIENCE_SECONDS = 0 if ARE_FORKED else 0.25  # before another worker is worth loading the libraries for


class Workers(Protocol):
    count: int

    def room(self) -> float:
        """The bytes that fits running at the same time may take between them."""

    def holding(self, dataset: Dataset) -> AbstractContextManager[Any]:
        """Make the data available to the workers, and give a handle for `submit`."""

    def submit(self, handle: Any, families: Sequence[Family], threads: int) -> Future[list[Outcome]]:
        """The future fails with BrokenExecutor if its worker dies. Cancelling it stops its fits."""

    def close(self) -> None: ...


class ThisThread:
    """No workers: fits run at once, where they are asked for."""

    count = 1

    def room(self) -> float:
        return math.inf

    def holding(self, dataset: Dataset) -> AbstractContextManager[Dataset]:
        return nullcontext(dataset)

    def submit(self, handle: Dataset, families: Sequence[Family], threads: int) -> Future[list[Outcome]]:
        from cvstudio.engine.fitting import run_fits

        future: Future[list[Outcome]] = Future()
        future.set_result(run_fits(handle, families, threads))
        return future

    def close(self) -> None:
        pass


class Processes:
    """Worker processes on this machine, kept warm. Each has a pipe and a thread, so none can block another.

    `at_once` of them start now, by default all. The others start once there has been work for a moment.
    """

    def __init__(self, count: int | None = None, at_once: int | None = None) -> None:
        affordable = max(1, psutil.virtual_memory().total // (2 * _IDLE_WORKER_BYTES))
        self.count = count or min(available_cores(), affordable)
        if sys.platform == "win32":
            self.count = min(self.count, _MOST_ON_WINDOWS)
        self._jobs: SimpleQueue[tuple[Future[list[Outcome]], Any] | None] = SimpleQueue()
        self._leftovers: list[Path] = []
        self._used, self._closed = threading.Event(), threading.Event()
        self._threads = [
            threading.Thread(target=self._serve, args=[at_once is None or number < at_once], daemon=True)
            for number in range(self.count)
        ]
        for thread in self._threads:
            thread.start()

    def room(self) -> float:
        return 0.7 * psutil.virtual_memory().available

    @contextmanager
    def holding(self, dataset: Dataset) -> Iterator[Stored]:
        with ExitStack() as held:
            try:
                stored = Stored.of(dataset, held.enter_context(scratch_folder()))
            except OSError as error:
                text = message(
                    "The data could not be handed to the workers ({reason}). Free some disk space.", reason=error
                )
                raise InputError(text) from error
            # Windows keeps the files for as long as a cancelled worker still maps them.
            self._leftovers = [left for left in (*self._leftovers, stored.folder) if left.exists()]
            yield stored

    def submit(self, handle: Stored, families: Sequence[Family], threads: int) -> Future[list[Outcome]]:
        # It is left pending while it runs, so that it can still be cancelled.
        future: Future[list[Outcome]] = Future()
        self._jobs.put((future, (handle, families, threads)))
        self._used.set()
        return future

    def close(self) -> None:
        self._closed.set()
        self._used.set()
        for _thread in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()
        for folder in self._leftovers:
            shutil.rmtree(folder, ignore_errors=True)

    def _serve(self, at_once: bool) -> None:
        if not at_once and self._used.wait() and self._closed.wait(_PATIENCE_SECONDS):
            return
        worker = WorkerProcess(self._closed)
        while not self._closed.is_set():
            # Only a warm worker takes a job, so that no job waits for an import while another worker is free.
            with suppress(BrokenExecutor):
                worker.be_ready()
            if (job := self._jobs.get()) is None:
                break
            future, request = job
            with suppress(InvalidStateError):
                try:
                    if not future.cancelled():
                        future.set_result(worker.answer(request, future.cancelled))
                except Exception as error:
                    future.set_exception(error)
        worker.stop()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
