"""The counts of mistakes agree wherever the Predictions page gives them."""

import numpy as np
import pandas as pd

from cvstudio.report.pages.predictions import predictions_view
from tests.support import models, results_of


def test_the_cut_off_chart_counts_the_mistakes_of_the_confusion_matrix():
    rng = np.random.default_rng(5)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc"))
    frame["y"] = np.where(frame.a + rng.normal(size=300) > 0.5, "yes", "no")
    splitter = {"kind": "repeated_stratified_kfold", "n_splits": 3, "n_repeats": 4}
    results = results_of(frame, models=models("tree"), splitter=splitter)
    charts = {block.key: block for block in predictions_view(results, {}).blocks if getattr(block, "key", "")}
    matrix = next(chart for key, chart in charts.items() if "confusion_matrix" in key).layers[0].texts
    missed, false = (text.split()[0] for text in (matrix[1][0], matrix[0][1]))
    assert f"Missed: {missed}. False alarms: {false}" in [chart.title for chart in charts.values()]


def test_counts_of_small_classes_agree_with_their_percentages():
    splitter = {"kind": "repeated_stratified_kfold", "n_splits": 3, "n_repeats": 5}
    matrix = predictions_view(results_of("iris", models=models("knn"), splitter=splitter), {}).blocks[0]
    cells = [text.split() for line in matrix.layers[0].texts for text in line]
    assert all(f"{float(count) / 50:.0%}" == share for count, share in cells)
