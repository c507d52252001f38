"""The recommended follow-up study against scikit-survival's Cox, lasso Cox and forest, on the same splits.

python -m tests.benchmarks.follow_up PEERS_PYTHON [ROWS | TABLE:TARGET | horizons]...

Times are those of whole processes, with all cores. scikit-survival is GPL, so it has an environment of its own.
"""

import json
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

PATIENCE = 3  # the peer is stopped at so many times our seconds, on a large synthetic table


def peer(file):
    from sklearn.model_selection import KFold
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
    from sksurv.metrics import concordance_index_censored
    from sksurv.util import Surv

    def score(y, risk):
        return concordance_index_censored(y["event"], y["time"], risk)[0]

    def lasso(X, y, new):
        whole = CoxnetSurvivalAnalysis(l1_ratio=1, n_alphas=20, alpha_min_ratio=0.01).fit(X, y)
        totals = np.zeros(len(whole.alphas_))
        for train, held in KFold(5, shuffle=True, random_state=0).split(X):
            inner = CoxnetSurvivalAnalysis(l1_ratio=1, alphas=whole.alphas_).fit(X[train], y[train])
            totals += [score(y[held], inner.predict(X[held], alpha)) for alpha in whole.alphas_]
        return whole.predict(new, whole.alphas_[totals.argmax()])

    forest = RandomSurvivalForest(random_state=0, low_memory=True, n_jobs=-1)
    fits = {
        "cox": lambda X, y, new: CoxPHSurvivalAnalysis(1e-4, ties="efron").fit(X, y).predict(new),
        "lasso": lasso,
        "forest": lambda X, y, new: forest.fit(X, y).predict(new),
    }
    *parts, splits = pickle.loads(Path(file).read_bytes())
    X, event, time = map(np.array, parts)
    y, found = Surv.from_arrays(event, time), {name: [] for name in fits}
    for train, held in splits:
        filled = np.where(np.isnan(X), np.nanmedian(X[train], axis=0), X)
        rows = (filled - filled[train].mean(axis=0)) / filled[train].std(axis=0).clip(1e-9)
        for name, fit in fits.items():
            found[name].append(score(y[held], fit(rows[train], y[train], rows[held])))
    print(json.dumps({name: round(float(np.mean(scores)), 3) for name, scores in found.items()}))


def timed(command, most_seconds=None):
    """The output is empty if it was stopped."""
    started, output = perf_counter(), ""
    with suppress(subprocess.TimeoutExpired):
        output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=most_seconds).stdout
    return perf_counter() - started, output


def synthetic(rows, path):
    random = np.random.default_rng(7)
    X = random.normal(size=(rows, 15)) + 0.5 * random.normal(size=(rows, 1))
    hazard = np.exp(X[:, :4] @ [0.6, -0.5, 0.3, 0.2] + 0.3 * X[:, 4] ** 2)
    event, end = random.exponential(2000 / hazard).round() + 1, random.integers(300, 3000, rows)
    frame = pd.DataFrame(X.round(3)).add_prefix("x")
    frame.assign(futime=np.minimum(event, end), death=(event <= end) * 1).to_csv(path, index=False)
    return path


def ours(study, table, target, more=""):
    study.write_text(f"[data]\nfile = {json.dumps(str(table))}\ntarget = {json.dumps(target)}\n{more}")
    seconds, output = timed([sys.executable, "-m", "cvstudio", "run", study, "--json", "--no-cache"])
    models = json.loads(output)["models"]
    return seconds, {one["kind"]: round(one["scores"]["concordance"]["estimate"], 3) for one in models}


def main(peers_python, *cases):
    from cvstudio.planning.planner import plan_study
    from cvstudio.study import from_plain

    with tempfile.TemporaryDirectory() as folder:
        study, saved, made = (Path(folder, name) for name in ("study.toml", "rows.pickle", "table.csv"))
        for case in cases or ("1000", "20000", "horizons"):
            if case == "horizons":
                settings = ("horizon = 1825", "horizon = 1825\nhorizons = [365, 1095, 1825]") * 2
                times = [ours(study, synthetic(2000, made), "death", more)[0] for more in settings]
                print(f"one horizon {min(times[::2]):.1f} s, three {min(times[1::2]):.1f} s")
                continue
            table, target = (synthetic(int(case), made), "death") if case.isdigit() else case.rsplit(":", 1)
            seconds, scores = ours(study, Path(table).resolve(), target)
            plan = plan_study(from_plain({"data": {"file": str(table), "target": target}}))
            X = pd.get_dummies(plan.task.frame[plan.study.data.features], drop_first=True, dtype=float)
            splits = [(split.train.indices.tolist(), split.validation.indices.tolist()) for split in plan.splits]
            parts = X.to_numpy(float), plan.task.y["event"], plan.task.y["time"]
            saved.write_bytes(pickle.dumps((*(part.tolist() for part in parts), splits)))
            theirs, output = timed(
                [peers_python, __file__, "peer", saved],
                PATIENCE * seconds if case.isdigit() and int(case) > 5000 else None,
            )
            print(
                f"{case}: {seconds:.1f} s {scores}\n  scikit-survival: {theirs:.1f} s {output.strip() or 'stopped'}",
                flush=True,
            )


if __name__ == "__main__":
    peer(sys.argv[2]) if sys.argv[1] == "peer" else main(*sys.argv[1:])
