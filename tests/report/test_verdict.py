import re

import numpy as np
import pandas as pd
import pytest

from cvstudio.project.options import ReportOptions
from cvstudio.report.contents import build_document
from cvstudio.report.sentences.verdict import verdict
from tests.planning.doubtful_tables import clean, made
from tests.support import models, results_of


def test_it_is_three_lines_and_the_rest_is_behind_its_own_title():
    results = results_of(
        made(clean).assign(y=lambda frame: frame["y"] > 0).astype(float), models=models("lda", "logistic")
    )
    said = verdict(results)
    means, rests_on, which = said.text.split("\n")
    assert "of every 100" in means and "rests most on" in rests_on and "ranks first" in which
    assert all(words in said.details for words in ("picked the best of 2", "counts as positive", "cannot tell"))
    sections = build_document(results, ReportOptions()).sections
    _headline, working = next(section.blocks for section in sections if section.key == "verdict")
    assert (working.title, working.text) == ("How this was worked out", said.details)


@pytest.mark.parametrize("scale", [0.003, 7, 5432])
def test_about_is_said_with_two_digits(scale):
    results = results_of(made(clean).assign(y=lambda frame: frame["y"] * scale), models=models("linear"))
    shown = float(re.search(r"about ([\d.,]+)", verdict(results).title)[1].replace(",", ""))
    assert shown == float(f"{results.best.estimate:.2g}")


def test_an_open_use_and_an_open_question_are_folded_together():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"Month": pd.date_range("2020-01-01", periods=48, freq="MS").repeat(6)})
    frame["Shop"], frame["Promo"] = [*"ABCDEF"] * 48, random.integers(0, 2, len(frame))
    level = np.tile([10, 25, 40, 60, 85, 120], 48) * np.linspace(1, 3, 48).repeat(6)
    frame["Sales"] = (level * (1 + 0.15 * frame.Promo) + random.normal(0, 1, len(frame))).round(1)
    said = verdict(results_of(frame, "Sales"))
    assert "Several questions are still open" in said.text and "quick trial" not in said.text
    assert "It is assumed to be for" in said.details and "“Promo”" in said.details
