"""Real worker processes."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from cvstudio.analysis.running import run_plan, run_to_end
from cvstudio.engine.engine import Engine
from cvstudio.engine.progress import Watch
from cvstudio.engine.workers import Processes, ThisThread
from cvstudio.errors import Cancelled
from tests.engine.tables import at_first_progress, busy_plan, endless_plan, numbers_of


@pytest.fixture(scope="module")
def expected():
    return numbers_of(run_to_end(busy_plan(), Engine(ThisThread())))


@pytest.fixture(scope="module")
def pool():
    """The engine, and a function that lists its live workers."""
    others = set(multiprocessing.active_children())
    with closing(Engine(Processes(2))) as engine:
        yield engine, lambda: [child for child in multiprocessing.active_children() if child not in others]
    assert set(multiprocessing.active_children()) <= others


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def within(seconds, condition):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_workers_give_the_same_numbers_even_when_killed_busy_or_idle(pool, expected):
    engine, workers = pool
    assert numbers_of(run_to_end(busy_plan(), engine)) == expected
    assert numbers_of(run_to_end(busy_plan(), engine, at_first_progress(lambda: workers()[0].kill()))) == expected
    for worker in workers():
        worker.kill()
    assert numbers_of(run_to_end(busy_plan(), engine)) == expected


def test_cancel_ends_running_fits_keeps_finished_models_and_leaves_the_engine_usable(pool, expected):
    engine, workers = pool
    watch, finished, busy = Watch(), [], []

    def cancel():
        busy.extend(psutil.Process(worker.pid) for worker in workers())
        watch.cancel()

    with pytest.raises(Cancelled):
        for results in run_plan(endless_plan(), engine, watch):
            finished = [model.model.kind for model in results.models]
            threading.Timer(0.3, cancel).start()
    assert finished == ["baseline"]
    assert within(1, lambda: any(map(is_gone, busy)))
    assert numbers_of(run_to_end(busy_plan(), engine)) == expected


def test_a_fit_that_always_kills_its_worker_fails_alone():
    class Fragile(ThisThread):
        def submit(self, handle, families, threads):
            if all(fit.learner.kind != "random_forest" for family in families for fit in family):
                return super().submit(handle, families, threads)
            future = Future()
            future.set_exception(BrokenExecutor())
            return future

    failures = {model.model.kind: model.error for model in run_to_end(busy_plan(), Engine(Fragile())).models}
    assert "stopped abruptly" in str(failures.pop("random_forest"))
    assert not any(failures.values())


WINDOWED_PROGRAM = """
import os, sys
from cvstudio.engine.workers import Processes
sys.stdout = sys.stderr = None
workers = Processes(1)
from cvstudio.analysis.running import run_plan
from cvstudio.engine.engine import Engine
from cvstudio.engine.progress import Watch
from tests.engine.tables import endless_plan
for results in run_plan(endless_plan(), Engine(workers), Watch()):
    os.write(1, b"running\\n")
"""


def test_a_killed_program_leaves_neither_workers_nor_data_behind(tmp_path):
    command, environment = [sys.executable, "-c", WINDOWED_PROGRAM], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2], env=environment) as program:
        try:
            assert program.stdout.readline() == b"running\n"
            children = psutil.Process(program.pid).children(recursive=True)
            assert children and list(tmp_path.glob("cvstudio-*"))
        finally:
            program.kill()
    assert within(10, lambda: all(map(is_gone, children)))
    assert not list(tmp_path.glob("cvstudio-*"))


def test_workers_keep_their_priority_and_so_their_share_of_a_busy_machine(pool):
    engine, workers = pool
    run_to_end(busy_plan(), engine)
    assert {psutil.Process(worker.pid).nice() for worker in workers()} == {psutil.Process().nice()}


LAUNCHER = """
from cvstudio.__main__ import main
if __name__ == "__main__":
    main()
"""


@pytest.mark.parametrize("temporary", ["t", "t" * 110])
def test_workers_start_in_any_temporary_folder_and_import_nothing_from_the_working_one(tmp_path, temporary):
    (tmp_path / "sklearn.py").write_text("raise SystemExit")
    (tmp_path / "table.csv").write_text("x,y\n" + "".join(f"{at % 7},{at % 7 + at % 3}.5\n" for at in range(40)))
    (tmp_path / "study.toml").write_text('[data]\nfile = "table.csv"\ntarget = "y"\n[[models]]\nkind = "ridge"\n')
    with tempfile.TemporaryDirectory(temporary) as folder:
        (program := Path(folder, "program.py")).write_text(LAUNCHER)
        command = [sys.executable, program, "run", "study.toml", "--json", "--no-cache"]
        environment = os.environ | {"TMPDIR": folder, "PYTHONPATH": str(Path(__file__).parents[2])}
        done = subprocess.run(command, capture_output=True, cwd=tmp_path, env=environment, check=True)
    assert [model["error"] for model in json.loads(done.stdout)["models"]] == [None, None]
