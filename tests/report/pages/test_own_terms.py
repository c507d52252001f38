"""Pages show what suits the table, in its own terms, and agree with each other."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cvstudio.analysis.running import run_requests
from cvstudio.catalog.models import MODELS
from cvstudio.editing.values import typed_values, values_text
from cvstudio.engine.engine import Engine
from cvstudio.engine.progress import Watch
from cvstudio.engine.workers import ThisThread
from cvstudio.project.options import ReportOptions
from cvstudio.report.blocks.chart import Chart, Line
from cvstudio.report.calculators.excel import write_calculator
from cvstudio.report.contents import build_document
from cvstudio.report.methods import methods_blocks
from cvstudio.report.pages.bias_variance import bias_variance_view
from cvstudio.report.pages.model import model_view
from cvstudio.report.pages.predictions import predictions_view
from cvstudio.report.pages.scores import comparison_chart, metric_table
from cvstudio.report.pages.tuning import tuning_view
from cvstudio.report.pages.ways_to_split import ways_to_split_view
from cvstudio.report.sections.characteristics import characteristics_tables
from cvstudio.report.sentences.follow_up import headed_ends
from cvstudio.report.sentences.headline import meaning
from tests.model_cases import analysis_of, full_view, study_of, with_analyses
from tests.planning.test_follow_up_records import with_kinds
from tests.preparation.test_words_and_spectra import ENGLISH, notes, saved
from tests.support import models, results_of

METRICS = ["root_mean_squared_error", "r2", "rpd"]
FOLDS = {"kind": "kfold", "n_splits": 3, "shuffle": True}


def chart(view, key):
    return next(block for block in view.blocks if isinstance(block, Chart) and block.key.startswith(key))


@pytest.fixture(scope="module")
def flowers():
    return results_of("iris", models=models("logistic"), splitter=FOLDS)


@pytest.fixture(scope="module")
def spectra():
    random, wavelengths = np.random.default_rng(0), np.arange(850, 1050, 4)
    amounts = random.lognormal(2, 0.9, (60, 1))
    band = np.exp(-(((wavelengths - 930) / 22) ** 2))
    scans = amounts * band / 50 + wavelengths / 500 + random.normal(2, 0.2, (60, 1)) + random.normal(0, 0.002, (60, 50))
    frame = pd.DataFrame(scans, columns=wavelengths.astype(str)).assign(y=amounts)
    search = {"splitter": FOLDS, "space": {"prepare.spectra": ["snv", "derivative"], "n_components": [2, 3]}}
    return results_of(frame, models=[{"kind": "pls", "search": search}], splitter=FOLDS, metrics=METRICS)


def test_flowers_open_on_the_hardest_class_and_get_nothing_clinical(flowers):
    view = predictions_view(flowers, {})
    hardest = next(control.value for control in view.controls if control.key == "class")
    assert hardest != "setosa" and f"hardest class, “{hardest}”" in meaning(flowers.plan, flowers.chosen)
    assert not [block for block in view.blocks if getattr(block, "key", "").startswith(("decision_curve", "gains"))]
    said = str(methods_blocks(flowers, ReportOptions()))
    assert not any(word in said for word in ("Decision curve", "participants", "events per"))


def test_refits_are_drawn_for_a_class_on_which_they_differ(flowers):
    needs = [one for one in bias_variance_view(flowers, {}).needs if one.analysis == "refits"]
    *_earlier, results = run_requests(flowers, needs, Engine(ThisThread()), Watch())
    assert "setosa" not in chart(bias_variance_view(results, {}), "refits").y.label


def test_the_lasso_path_of_several_classes_does_not_leap_in_sign(flowers):
    lines = [layer for layer in chart(full_view(flowers), "lasso_path").layers if isinstance(layer, Line)]
    assert lines and all(min(line.y) >= 0 for line in lines)


def test_settings_are_named_in_words(spectra):
    view = tuning_view(spectra, {})
    assert [text for _at, text in chart(view, "tuning_heat_map").x.ticks] == [
        "scatter correction (SNV)",
        "first derivative",
    ]
    said = str([(block.title, getattr(block, "cells", ""), getattr(block, "table", "")) for block in view.blocks])
    assert "snv" not in said and "prepare." not in said
    assert "means of the splits' roots" in view.blocks[0].text


def test_a_corrected_spectrum_is_offered_no_workbook_and_no_single_wavelength(spectra):
    assert not full_view(spectra).fits_workbook and model_view(study_of("number"), {}).fits_workbook
    assert not predictions_view(spectra, {}).needs


def test_an_open_end_is_explained(spectra):
    assert spectra.models[0].scores["root_mean_squared_error"].high is None
    assert "mean absolute error" in comparison_chart(spectra, spectra.plan.metric).caption
    assert "(R² and RPD), the lower end" in metric_table(spectra).caption


def test_a_column_of_words_has_no_one_value(tmp_path):
    path = saved(notes(*ENGLISH), tmp_path)
    results = results_of(path, data={"keep": ["note"]}, models=models("logistic"), splitter=FOLDS)
    assert "note" in [name for name, _value in chart(full_view(results), "shapley_waterfall").table.cells]
    described = [line[0] for grid in characteristics_tables(results, ReportOptions()) for line in grid.cells]
    assert described == ["x, mean (SD)"]  # no note is quoted


def test_ways_to_split_are_compared_with_the_quickest_model():
    results = results_of("iris", models=models("random_forest", "lda"), splitter=FOLDS, chosen="random_forest")
    assert [ways_to_split_view(results, one).controls[0].value for one in ({}, {"model": "random_forest"})] == [
        "lda",
        "random_forest",
    ]


def test_halving_leads_with_its_rounds_and_explains_its_gaps():
    search = {"kind": "halving_grid", "splitter": FOLDS, "space": {"n_neighbors": [1, 3, 5, 9, 15, 60]}}
    view = tuning_view(results_of("iris", models=[{"kind": "knn", "search": search}], splitter=FOLDS), {})
    rounds, values = [block for block in view.blocks if isinstance(block, Chart)][:2]
    assert rounds.key == "halving_rounds"
    assert "The last round chose" in values.caption and "no score" in values.caption


def test_a_range_is_shown_as_it_was_typed():
    neighbours = MODELS["knn"].parameters_for("classification")["n_neighbors"]
    assert values_text(neighbours, typed_values(neighbours, "1-30, 40, 41, 50")) == "1-30, 40, 41, 50"


def test_a_competing_event_is_named_in_headings_and_calculators(tmp_path):
    path = saved(with_kinds(), tmp_path)
    results = results_of(path, "outcome", {"positive": "died of disease"}, models=models("fine_gray"), splitter=FOLDS)
    assert [name for name, _rows in headed_ends(results.plan)] == ["Ended by “outcome” = “died of other causes”"]
    censored = results_of(path, "outcome", {"positive": "died of disease", "competing": []}, models=models("cox"))
    write_calculator(
        with_analyses(censored, "coefficients"), censored.models[0], tmp_path / "c.xlsx", Engine(ThisThread()), Watch()
    )
    assert "count as censored" in openpyxl.load_workbook(tmp_path / "c.xlsx").active["A2"].value


def test_regions_hold_words_at_those_of_a_middling_row(tmp_path):
    frame = notes(ENGLISH[0], ("", "all is well"), " ").assign(z=np.arange(240) % 17)
    results = results_of(
        saved(frame, tmp_path), data={"keep": ["note", "z"]}, models=models("logistic"), splitter=FOLDS
    )
    # Most rows say that all is well, and stay. A row with no words would leave.
    assert analysis_of(results, "decision_regions").classes.mean() < 0.5


def test_the_predictions_come_in_parts_that_hold_every_block():
    view = predictions_view(study_of("two", models=models("logistic", "tree")), {})
    assert [part.key for part in view.parts] == ["first", "curves", "together", "columns", "rows"]
    assert [place for part in view.parts for place in part.blocks] == list(range(len(view.blocks)))


def test_a_curve_through_three_settings_says_that_it_guesses_between_them():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"heat": random.choice([120, 150, 180], 60), "time": random.random(60)})
    frame["y"] = frame.time - ((frame.heat - 165) / 20) ** 2
    view = full_view(results_of(frame, data={"group": "", "time": ""}, models=models("polynomial"), splitter=FOLDS))
    assert ["only 3 values" in chart(view, key).caption for key in ("effect_1", "effect_2", "surface")] == [
        True,
        False,
        True,
    ]


def test_scores_under_a_rule_are_not_said_to_be_at_one_cut_off():
    results = study_of("two", decision={"threshold": "youden"})
    view, paper = predictions_view(results, {}), build_document(results, ReportOptions(manuscript=True))
    assert any(
        f"for new rows was {results.chosen.cut_off:.3g}." in getattr(block, "text", "") for block in paper.blocks
    )
    assert "cut-off" not in view.blocks[0].title and "each split's own" in chart(view, "threshold").caption
