"""CV Studio beside scikit-learn and dask-ml, checking that their scores agree.

python -m tests.benchmarks.speed [--csv FILE --target COLUMN] [--only TEXT]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import uuid
import warnings
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean, geometric_mean

# Every contestant fills the cores with fits, so threads within a fit would only fight.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTHONWARNINGS="ignore")

TABLES = {
    "tiny": {"rows": 150},
    "tiny-number": {"rows": 150, "classes": False, "gaps": False},
    "small": {"rows": 1000},
    "small-number": {"rows": 1000, "classes": False},
    "large": {"rows": 20_000},
    "large-number": {"rows": 20_000, "classes": False},
}
TOLERANCE = 1e-6


class Bench:
    def __init__(self, options, engine):
        self.options, self.engine, self.jobs = options, engine, -1
        self.disagreements = []
        self.table = cache(self._table)

    def _table(self, name):
        from cvstudio.data.reading import read_table
        from tests.benchmarks.tables import mixed_table
        from tests.support import table_of

        return read_table(self.options.csv) if name == "csv" else table_of(mixed_table(**TABLES[name]))

    def plan(self, table, **settings):
        from cvstudio.planning.planner import make_plan
        from cvstudio.study import from_plain

        data = {"file": "table.csv", "target": self.options.target if table == "csv" else "y"}
        return make_plan(from_plain(study_of(data, **settings)), self.table(table))

    def wants(self, *labels):
        return re.search(self.options.only, " ".join(labels), re.IGNORECASE)

    def timed(self, way):
        """The scores, and the least time of as many runs, up to three, as start within a second."""
        times = []
        while len(times) < 3 and sum(times) < 1:
            started = time.perf_counter()
            scores = way()
            times.append(time.perf_counter() - started)
        return scores, min(times)

    def line(self, group, job, rows, ways):
        """Print one line of the table, and return our time and the gain over the fastest peer."""
        import numpy as np

        (our_scores, ours), *others = [self.timed(way) for way in ways.values()]
        difference = max(np.abs(np.array(our_scores, float) - scores).max() for scores, _seconds in others)
        if not difference <= TOLERANCE:
            self.disagreements.append(f"{group}, {job}, {rows}: {difference}")
        gain = min(seconds for _scores, seconds in others) / ours
        times = [f"{seconds:.2f}" for _scores, seconds in others] + [""] * (2 - len(others))
        cells = [group, job, rows, f"{ours:.2f}", *times, f"{gain:.1f}×", f"{difference:.0e}" if difference else "0"]
        print(f"| {' | '.join(cells)} |", flush=True)
        return ours, gain

    def rows(self, table):
        return f"{len(self.table(table).frame):,}" + (f" ({self.options.csv.stem})" if table == "csv" else "")


def study_of(data, **settings):
    from tests.benchmarks.cases import FIVE_FOLDS

    usual = {"splitter": FIVE_FOLDS, "metrics": ["roc_auc"], "test_set": {"size": 0}, "analyses": {}}
    return {"data": data | {"keep_copies_together": False}, **usual, **settings}


def warm_up(bench):
    from tests.benchmarks.cases import TEN_FOLDS, comparison, search

    plan_for = partial(bench.plan, "tiny")
    ways = [
        *comparison(plan_for, bench.engine, bench.jobs, ["bagging", "logistic"], splitter=TEN_FOLDS).values(),
        *search(plan_for, bench.engine, bench.jobs, "knn", {"n_neighbors": [1, 3]}).values(),
    ]
    for way in ways:
        way()


def shared_work(bench):
    from tests.benchmarks.cases import CASES

    return [
        bench.line(group, job, bench.rows(table), case(partial(bench.plan, table), bench.engine, bench.jobs))[1]
        for group, job, case, tables in CASES
        for table in tables.split()
        if bench.wants(group, job, table) and (table != "csv" or bench.options.csv)
    ]


def nothing_to_share(bench):
    from tests.benchmarks.cases import TEN_FOLDS, comparison
    from tests.benchmarks.peers import bare_seconds

    notes, settings = [], {"splitter": TEN_FOLDS}
    for table in ("small", "large"):
        if bench.wants(group := "Nothing to share", job := "boosting, 10 folds", table):
            plan_for, kind = partial(bench.plan, table), "gradient_boosting"
            ways = comparison(plan_for, bench.engine, bench.jobs, [kind], **settings)
            ours, _gain = bench.line(group, job, bench.rows(table), ways)
            bare = bare_seconds(plan_for(models=[{"kind": kind}], **settings)) / bench.engine.workers.count
            notes.append(
                f"With nothing to share on {bench.rows(table)} rows: {ours / bare:.2f} times the bare `fit` and "
                f"`predict` time over the cores ({bare:.2f} s)."
            )
    return notes


def whole_processes(bench):
    from cvstudio.shortcuts.penalties import TO_THE_OPTIMUM
    from cvstudio.study import from_plain, save_study
    from tests.benchmarks.cases import DASK, OURS, SKLEARN, TEN_FOLDS, space_of
    from tests.benchmarks.tables import mixed_table

    def printed(*arguments):
        return json.loads(
            subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True).stdout
        )

    def ours(study):
        results = printed("-m", "cvstudio", "run", study, "--json", "--no-cache")
        return fmean(results["models"][0]["scores"]["roc_auc"]["folds"])

    def tuned(kind, *names, **space):
        return {"kind": kind, "search": {"kind": "grid", "nested": False, "space": space_of(kind, *names) | space}}

    logistic = {"kind": "logistic", "params": dict(TO_THE_OPTIMUM), "search": {"space": space_of("logistic", "C")}}
    lengths, rates = [25, 50, 100, 200, 400], [0.05, 0.1]
    svm = tuned("svm", C=[0.1, 0.3, 1.0, 3.0, 10.0, 30.0], gamma=[0.003, 0.01, 0.03])
    rows = 5000
    for job, model in (
        ("9 values of k", tuned("knn", "n_neighbors")),
        ("nested, 13 logistic C", logistic),
        ("SVM, 6 C by 3 gamma", svm),
        ("forest, 5 sizes by 2 depths", tuned("random_forest", n_estimators=lengths, max_depth=[6, 12])),
        ("boosting, 5 lengths by 2 rates", tuned("gradient_boosting", max_iter=lengths, learning_rate=rates)),
        ("LightGBM, 5 lengths by 2 rates", tuned("lightgbm", n_estimators=lengths, learning_rate=rates)),
        ("XGBoost, 5 lengths by 2 rates", tuned("xgboost", n_estimators=lengths, learning_rate=rates)),
    ):
        if bench.wants(group := "Whole process", job):
            with tempfile.TemporaryDirectory() as folder:
                file, study = Path(folder, "table.csv"), Path(folder, "study.toml")
                mixed_table(rows).to_csv(file, index=False)
                plain = study_of({"file": str(file), "target": "y"}, models=[model], splitter=TEN_FOLDS)
                save_study(from_plain(plain), study)
                script = partial(printed, "-m", "tests.benchmarks.peer_script", file, json.dumps(model), bench.jobs)
                ways = {OURS: partial(ours, study), SKLEARN: partial(script, SKLEARN), DASK: partial(script, DASK)}
                bench.line(group, job, f"{rows:,}", ways)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", type=Path, help="also time a table of your own, whose target has two classes")
    parser.add_argument("--target", default="y")
    parser.add_argument("--only", default="", help="a regular expression for the group, job or table")
    options, started = parser.parse_args(), time.perf_counter()
    warnings.simplefilter("ignore")

    from cvstudio.engine.engine import Engine
    from cvstudio.engine.workers import Processes

    class Forgetful(Processes):
        def holding(self, dataset):
            """Under a new name each time, so that no run finds the rows prepared by the last."""
            return super().holding(replace(dataset, key=uuid.uuid4().hex))

    with closing(Engine(Forgetful())) as engine:
        bench = Bench(options, engine)
        warm_up(bench)
        print("| Work | Job | Rows | CV Studio (s) | scikit-learn (s) | dask-ml (s) | Gain | Largest difference |")
        print("|---|---|--:|--:|--:|--:|--:|--:|")
        gains, notes = shared_work(bench), nothing_to_share(bench)
        whole_processes(bench)
    if gains:
        notes.insert(0, f"Geometric mean of the first {len(gains)} gains: {geometric_mean(gains):.1f}×.")
    print("", *notes, f"{engine.workers.count} workers; {time.perf_counter() - started:.0f} s in all.", sep="\n")
    assert not bench.disagreements, bench.disagreements


if __name__ == "__main__":
    main()
