import re

import numpy as np
import pytest

from cvstudio.i18n import language
from cvstudio.plots.figures import svg
from cvstudio.project.options import ReportOptions
from cvstudio.report.blocks.chart import Chart
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.contents import build_document
from cvstudio.report.sentences.phrases import with_interval, with_spread
from cvstudio.report.sentences.verdict import verdict
from tests.report.documents import words_of
from tests.support import models, results_of
from tests.tables import UNRELATED, mixed_table


@pytest.fixture(scope="module")
def visits():
    return results_of(
        "synthetic_visits", models=[{"kind": "logistic"}, {"kind": "tree", "name": "Mine"}], analyses=None
    )


def sections(results, **options):
    return {section.key: section.blocks for section in build_document(results, ReportOptions(**options)).sections}


def test_sections_come_in_order_and_can_be_left_out(visits):
    keys = list(sections(visits, notes="Seen by the ward.", omitted=["folds"]))
    assert keys[:8] == ["verdict", "notes", "questions", "findings", "data", "characteristics", "methods", "scores"]
    assert keys[-2:] == ["limits", "repeating"] and "folds" not in keys


def test_the_methods_describe_what_ran_and_cite_each_source(visits):
    *paragraphs, references = sections(visits)["methods"]
    text = words_of(paragraphs)
    assert "stratified, grouped 10-fold" in text and "same “patient_id”" in text
    assert all(words in text for words in ("jackknife", "whole groups", "Wilson", "Holm", "coupled", "by simulation"))
    assert [*map(int, re.findall(r"\[(\d+)\]", text))] == [*range(1, len(references.entries) + 1)]


@pytest.mark.parametrize(("metric", "calibrated"), [("brier_score", True), ("roc_auc", False)])
def test_the_methods_say_when_probabilities_were_calibrated(metric, calibrated):
    lineup, splitter = models("ridge", "lda"), {"kind": "holdout"}
    results = results_of(mixed_table(), data=UNRELATED, models=lineup, splitter=splitter, metrics=[metric])
    assert ("The probabilities of Ridge were calibrated" in words_of(sections(results)["methods"])) == calibrated


def test_single_rows_and_identifiers_stay_out_unless_asked(visits):
    def row_blocks(**options):
        blocks = [block for part in sections(visits, **options).values() for block in part]
        return [block for block in blocks if isinstance(block, Chart | Grid) and block.shows_rows]

    assert not row_blocks() and row_blocks(include_rows=True)
    assert not re.search(r"P\d{3}", repr(sections(visits)))


def test_a_report_in_another_language_renames_only_unnamed_models(visits):
    table = sections(visits, language="zh_CN")["scores"][1]
    assert [line[0] for line in table.cells] == ["逻辑回归", "Mine", "无信息模型"]


def test_the_workbook_holds_the_predictions_behind_the_scores(visits):
    blocks = [
        block
        for section in build_document(visits, ReportOptions(), as_workbook=True).sections
        for block in section.blocks
    ]
    grids = {block.title: block for block in blocks if isinstance(block, Grid)}
    split = (table := grids["Out-of-fold predictions"]).headers.index("Split")
    lines = [line for line in table.cells if line[split] == 1]
    assert np.mean([line[split + 1] == line[split + 2] for line in lines]) == pytest.approx(
        visits.models[0].scores["accuracy"].folds[0]
    )
    assert {line[0] for line in lines} == {
        line[0] for line in grids["Fold membership"].cells if line[split] == "Validation"
    }


def test_a_regression_report_has_its_predictions_without_single_rows():
    frame = mixed_table(classes=0)
    chart, *_ = sections(results_of(frame, data=UNRELATED, models=models("linear"), splitter={"kind": "kfold"}))[
        "predictions"
    ]
    assert np.mean([line[2] for line in chart.table.cells]) == pytest.approx(frame["y"].mean())


def test_findings_with_a_plural_are_translated():
    results = results_of(
        mixed_table()[["a", "y"]].assign(number=range(90)), models=models("lda"), splitter={"kind": "kfold"}
    )
    with language("zh_TW"):
        assert [bool(one.message.plural and re.search("[一-鿿]", str(one.message))) for one in results.findings] == [
            True
        ]


def test_excluded_rows_are_listed():
    frame = mixed_table()
    frame.loc[[0, 1, 2, 9], "y"] = None
    results = results_of(frame, data=UNRELATED, models=models("lda"), splitter={"kind": "kfold"})
    assert sections(results)["data"][-1].cells == [["No value for “y”", 4, "1–3 and 10"]]


def test_the_verdict_claims_no_more_than_the_numbers(visits):
    assert verdict(visits).title.startswith("On rows with a new “patient_id”, the expected ROC AUC is about 0.7")
    noise = mixed_table().assign(y=np.random.default_rng(1).choice(["a", "b"], 90))
    assert verdict(results_of(noise, data=UNRELATED, models=models("lda"))).title.startswith("No model clearly beats")
    leaky = results_of("synthetic_visits", models=models("lda"), splitter={"kind": "kfold", "shuffle": True})
    assert "do not rely on it" in verdict(leaky).title


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((0.8012, 0.751, 0.849), "0.80 (0.75–0.85)"),
        ((0.9981, 0.9969, 0.999), "0.9981 (0.9969–0.9990)"),
        ((-0.5, -1.31, 0.2), "−0.5 (−1.3 to 0.2)"),
        ((2.34, 1.02, 15.2), "2.3 (1.0–15.2)"),
        ((None, None, None), "undefined"),
    ],
)
def test_digits_follow_the_interval(numbers, text):
    assert with_interval(*numbers) == text


def test_a_spread_has_the_decimals_of_its_mean():
    assert with_spread(54.61, 2.9703) == "54.6 ± 3.0"


@pytest.mark.parametrize("role", [{"time": "day"}, {"time": ""}])
def test_dates_far_from_today_are_ordinary_values(tmp_path, role, qapp):
    frame = mixed_table(classes=0).astype({"day": str})
    frame.loc[:1, "day"] = ["2999-12-31", "1500-01-01"]
    frame.to_csv(tmp_path / "table.csv", index=False)
    data = UNRELATED | role | {"features": ["a", "day"]}
    results = results_of(
        tmp_path / "table.csv", data=data, models=models("tree"), analyses={"refits": {"column": "day", "rounds": 2}}
    )
    assert np.nanmax(results.plan.task.X[:, 1]) == 376_199  # the days from 1970 to the end of 9999
    charts = [
        block
        for blocks in sections(results, include_rows=True).values()
        for block in blocks
        if isinstance(block, Chart)
    ]
    dated = [chart for chart in charts if chart.x.scale == "date"]
    assert dated and all("<svg" in svg(chart) for chart in dated)


def test_the_verdict_names_the_winners_own_score_where_the_headline_differs():
    results = results_of("synthetic_sales", models=models("linear", "knn", "tree"), splitter={"kind": "time_series"})
    own = results.ranked[0].scores[results.plan.metric.key].estimate
    assert results.best.estimate > own + 1
    assert f"Without that allowance, it scored {own:.0f}," in verdict(results).details
