import numpy as np
import pandas as pd
import pytest

from tests.support import models, results_of


def test_rpd_and_its_lower_end_follow_from_those_of_r2():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=120), "batch": np.arange(120) // 4})
    frame["y"] = 2 * frame.x + random.standard_t(3, 120)
    results = results_of(frame, data={"group": "batch"}, models=models("linear", "knn"), metrics=["rpd", "r2"])
    for model in results.models:
        rpd, r2 = model.scores["rpd"], model.scores["r2"]
        assert [rpd.estimate, rpd.low] == pytest.approx((1 - np.array([r2.estimate, r2.low])) ** -0.5)
    assert all(one.low <= one.difference <= one.high < np.inf for one in results.comparisons)
    assert results.best.beats_baseline
