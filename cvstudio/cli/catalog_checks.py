"""The self-test's checks of every model, search and shortcut in the catalog."""

import multiprocessing
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from cvstudio.analysis.results import Results
from cvstudio.analysis.running import run_to_end
from cvstudio.catalog.entry import Parameter
from cvstudio.catalog.models import MODELS
from cvstudio.catalog.models.series import NEED_HISTORY
from cvstudio.catalog.searches import SEARCHES
from cvstudio.data.samples import SAMPLES
from cvstudio.engine.engine import Engine
from cvstudio.engine.environment import worker_environment
from cvstudio.engine.fit import Dataset, Family, Outcome
from cvstudio.engine.fitting import by_shortcut
from cvstudio.engine.workers import ThisThread
from cvstudio.gui.shell.robot import Robot
from cvstudio.planning.planner import plan_study
from cvstudio.report.script import python_script
from cvstudio.study import TaskKind, from_plain
from cvstudio.targets import TARGETS

Check = Callable[[Robot, Path], None]

TWO_FOLDS = {"kind": "kfold", "n_splits": 2, "shuffle": True}


class Trial(NamedTuple):
    task: TaskKind
    sample: str
    existing_score: str  # a column that can stand for one
    prepare: dict[str, Any]
    orders: Mapping[str, list[str]] = {}


_BY_SIZE = {"species": ["setosa", "versicolor", "virginica"]}
# One for each kind of target. Between them, the preparations use every module that the catalog names.
OF_CLASSES = Trial("classification", "iris", "petal width (cm)", {"select": 3, "select_by": "l1"})
OF_NUMBERS = Trial("regression", "diabetes", "bmi", {"select": 4, "select_by": "mutual_information", "pca": 3})
TRIALS = (
    OF_CLASSES,
    OF_NUMBERS,
    Trial("ordinal", "iris", "petal width (cm)", {"select": 3, "select_by": "forward"}, _BY_SIZE),
    Trial("survival", "synthetic_follow_up", "age", {"select": 3}),
)


def require(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def sample_study(trial: Trial, models: list[dict[str, Any]]) -> dict[str, Any]:
    sample = SAMPLES[trial.sample]
    data = {"file": str(sample.path), "target": sample.target, "task": trial.task, "orders": trial.orders}
    return {"data": data, "splitter": TWO_FOLDS, "models": models, "analyses": {}}


def require_scores(results: Results) -> None:
    scored = {model.id for model in (*results.ranked, *results.competitors)}
    failed = [f"{model.name}: {model.error}" for model in results.models if model.id not in scored]
    require(results.complete and not failed, f"some models have no score: {failed}")


def run_in_window(study: dict[str, Any], robot: Robot, path: Path) -> Results:
    path.write_text(tomli_w.dumps(study), encoding="utf-8")
    robot.open(path)
    require_scores(results := robot.run())
    compile(python_script(results), "script.py", "exec")  # which quotes source files that freezing may leave out
    return results


def _fits_every_model(trial: Trial, robot: Robot, folder: Path) -> None:
    models: list[dict[str, Any]] = [
        {"kind": key, "params": {"column": trial.existing_score} if model.is_competitor else {}}
        for key, model in MODELS.items()
        if trial.task in model.tasks and key not in NEED_HISTORY
    ]
    study = sample_study(trial, models)
    run_in_window(study | {"prepare": trial.prepare}, robot, folder / f"研究 {trial.task}.toml")


def _makes_every_search(robot: Robot, folder: Path) -> None:
    search = {"space": {"max_depth": [1, 2, 3, 4]}, "splitter": TWO_FOLDS, "nested": False}
    models = [{"kind": "tree", "search": {"kind": key, **search}} for key in SEARCHES]
    run_in_window(sample_study(OF_CLASSES, models), robot, folder / "搜索.toml")


class _ShortcutsOnly(ThisThread):
    """Raises where a worker would quietly fall back to plain fits, which give the same numbers far more slowly."""

    def __init__(self) -> None:
        self.used: set[str] = set()

    def submit(self, handle: Dataset, families: Sequence[Family], threads: int) -> Future[list[Outcome]]:
        for family in (family for family in families if len(family) > 1):
            kind = family[0].learner.kind
            try:
                answered = dict(by_shortcut(handle, family, threads))
            except Exception as error:
                raise AssertionError(f"the shortcut of {kind} failed: {error!r}") from error
            require(len(answered) == len(family), f"the shortcut of {kind} fell back to the plain fit")
            self.used.add(kind)
        return super().submit(handle, families, threads)


def _with_shortcuts(task: TaskKind) -> dict[str, Parameter]:
    """The models that have a shortcut for this kind of target, each with a setting that it varies."""
    return {
        key: setting
        for key, model in MODELS.items()
        if model.shortcut and task in model.tasks
        for setting in reversed(model.parameters)
        if setting.name in model.shortcut.varies and task in setting.tasks
    }


def _small_search(kind: str, setting: Parameter) -> dict[str, Any]:
    values = [2, 4] if setting.type == "integer" else list(setting.values[-2:])
    return {"kind": kind, "search": {"space": {setting.name: values}, "splitter": TWO_FOLDS, "nested": False}}


def take_every_shortcut(trial: Trial) -> None:
    quick = _with_shortcuts(trial.task)
    study, workers = sample_study(trial, [*map(_small_search, quick, quick.values())]), _ShortcutsOnly()
    if TARGETS[trial.task].has_classes:
        study["metrics"] = ["accuracy"]  # or a model without probabilities is calibrated, which has no shortcut
    require_scores(run_to_end(plan_study(from_plain(study)), Engine(workers)))
    require(workers.used >= quick.keys(), f"no shortcut was taken for {sorted(quick.keys() - workers.used)}")


def _takes_every_shortcut(robot: Robot, folder: Path) -> None:
    """In a process started as workers are, since on a Mac no other can load the boosters."""
    with worker_environment(), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        list(process.map(take_every_shortcut, [trial for trial in TRIALS if _with_shortcuts(trial.task)]))


def _forecasts(robot: Robot, folder: Path) -> None:
    lines = (f"{2001 + at // 12}-{1 + at % 12:02}-01,{100 + at + 9 * (at % 12) + at * at % 7}\n" for at in range(72))
    (table := folder / "series.csv").write_text("month,sales\n" + "".join(lines), encoding="utf-8")
    study = {"data": {"file": str(table), "target": "sales", "time": "month"}, "forecast": {"steps": 6}}
    run_in_window(study, robot, folder / "预测.toml")


CATALOG_CHECKS: list[tuple[str, Check]] = [
    *((f"models for {trial.task}", partial(_fits_every_model, trial)) for trial in TRIALS),
    ("forecast", _forecasts),
    ("searches", _makes_every_search),
    ("shortcuts", _takes_every_shortcut),
]
