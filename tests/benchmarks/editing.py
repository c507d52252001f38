"""CPU seconds to join a million rows to a million, and to compute a column on them, beside pandas.

python -m tests.benchmarks.editing
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from cvstudio.data.reading import read_table
from cvstudio.data.reading.edits.editor import edited
from cvstudio.data.reading.edits.joins import Other
from cvstudio.study.edits import Computed, Edits, Join

ROWS = 1_000_000
BMI = Edits(computed=[Computed("bmi", "[weight] / ([height] / 100) ^ 2")])


def seconds(work):
    times = []
    for _round in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compare(name, ours, theirs):
    own, other = seconds(ours), seconds(theirs)
    print(f"{name:44} {own:7.4f} s   pandas {other:7.4f} s   ratio {own / other:.2f}", flush=True)


def measure(folder, form):
    random, paths = np.random.default_rng(0), [folder / "a.csv", folder / "b.csv"]
    for path, name, start in zip(paths, ("weight", "height"), (0, ROWS // 100), strict=True):
        ids = pd.Series(random.permutation(ROWS) + start + 1).map(form.format)
        columns = {name: random.normal(100, 9, ROWS).round(1), f"{name} by": random.choice(["a", "b", "c"], ROWS)}
        pd.DataFrame({"id": ids, **columns}).to_csv(path, index=False)
    joins, (left, right), (table, other) = [Join(str(paths[1]), "id")], map(pd.read_csv, paths), map(read_table, paths)

    def join():
        return edited(table, Edits(), joins=joins, read_other=lambda *_which: Other(other, ["id"], False))

    compare(f"join in memory, IDs such as {form.format(7)}", join, lambda: left.merge(right, "left", "id"))
    compare(
        "  with the reading of both files",
        lambda: read_table(paths[0], joins=joins),
        lambda: pd.read_csv(paths[0]).merge(pd.read_csv(paths[1]), "left", "id"),
    )
    joined, merged = join(), left.merge(right, "left", "id")
    compare(
        "  a computed column",
        lambda: edited(joined, BMI),
        lambda: merged.assign(bmi=merged["weight"] / (merged["height"] / 100) ** 2),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for form in ("{}", "C{:07}"):
            measure(Path(folder), form)
