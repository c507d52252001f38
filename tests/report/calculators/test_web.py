"""The page runs in Chromium, and must give what `predict` gives."""

import json
import re
import time

import numpy as np
import pandas as pd
import pytest

from cvstudio.analysis.model.handover import CannotLeave, handover
from cvstudio.catalog.models import MODELS
from cvstudio.catalog.models.series import NEED_HISTORY
from cvstudio.engine.progress import Watch
from cvstudio.i18n import language
from cvstudio.targets import TARGETS
from tests.calculator_cases import (
    ENGINE,
    MADE_OF_ROWS,
    QUICK_SETTINGS,
    TASKS,
    check_page,
    from_file,
    from_page,
    new_cases,
    open_page,
    study_in,
)
from tests.model_cases import FEATURES, patients, with_analyses

EVERY_MODEL = [
    (question, kind)
    for question, task in TASKS.items()
    if question not in ("first_positive", "time")
    for kind, entry in MODELS.items()
    if kind not in NEED_HISTORY
    if task in entry.tasks and not (entry.is_baseline or entry.is_competitor or kind in MADE_OF_ROWS)
]


def text_of(browser, element):
    while browser.value("document.querySelector('[aria-busy=true]') !== null"):
        time.sleep(0.05)
    return browser.value(f"document.getElementById('{element}').innerText")


def enter(browser, element, text):
    found = f"document.getElementById('{element}')"
    browser.value(f"{found}.focus(); {found}.select()")
    browser.call("Input.insertText", text=text)


def test_every_kind_of_target_is_tried():
    assert set(TASKS.values()) == set(TARGETS)


@pytest.mark.parametrize(("question", "kind"), EVERY_MODEL)
def test_every_model_that_can_leave_predicts_the_same(browser, tmp_path, question, kind):
    results = study_in(tmp_path, question, {"kind": kind, "params": QUICK_SETTINGS.get(kind, {})})
    check_page(browser, results, results.models[0], new_cases(), tmp_path)


@pytest.mark.parametrize("question", TASKS)
def test_a_kept_equation_leaves_without_a_fit(browser, tmp_path, question):
    kind = {"regression": "lasso", "ordinal": "ordinal_logistic", "survival": "cox"}.get(TASKS[question], "logistic")
    results = with_analyses(study_in(tmp_path, question, kind, prepare={"mark_missing": True}), "coefficients")
    assert handover(results, results.models[0], None, Watch())
    check_page(browser, results, results.models[0], new_cases(), tmp_path)


@pytest.mark.parametrize(
    "prepare",
    [
        {"scale": "minmax", "impute": "mean", "mark_missing": True},
        {"scale": "robust", "encode": "ordinal", "balance": "smote"},
        {"scale": "none", "max_levels": 2},
        {"select": 3},
        {"select": 5, "pca": 3},
    ],
)
@pytest.mark.parametrize("kind", ["tree", "lightgbm", "ridge"])
def test_every_preparation_and_a_cut_off_are_repeated(browser, tmp_path, kind, prepare):
    results = study_in(tmp_path, "first_positive", kind, prepare=prepare, decision={"threshold": 0.4})
    check_page(browser, results, results.models[0], new_cases(), tmp_path)


@pytest.mark.parametrize("kind", ["lightgbm", "xgboost", "gradient_boosting", "extra_trees"])
def test_large_amounts_many_levels_and_values_on_a_cut(browser, tmp_path, kind):
    frame = patients(600).assign(age=lambda rows: rows.age // 2 * 2, pressure=lambda rows: rows.pressure * 5000)
    data = {"features": [*FEATURES, "site"]}
    results = study_in(tmp_path, "number", {"kind": kind, "params": QUICK_SETTINGS[kind]}, frame=frame, data=data)
    new = new_cases(200).assign(site=[None, *(f"s{number % 33}" for number in range(199))])
    check_page(browser, results, results.models[0], new, tmp_path)


def test_cells_are_read_as_the_study_read_them(browser, tmp_path):
    frame = patients(150).assign(seen=pd.date_range("2020-01-01", periods=150, freq="3D").strftime("%d/%m/%Y"))
    frame = frame.assign(dose=[f"{number % 40} mg" for number in range(150)], ward=np.arange(150) % 3 + 1)
    frame.loc[::10, "age"] = 999
    edits = {
        "levels": {"stage": {"I": "II"}},
        "cuts": [{"column": "income", "at": 40_000, "name": "rich"}],
        "leave_out": [{"column": "age", "when": "<", "value": 40}, {"column": "site", "when": "=", "value": "s3"}],
    }
    data = {
        "features": ["age", "rich", "sex", "stage", "seen", "dose", "ward"],
        "edits": edits,
        "kinds": {"ward": "category"},
        "read": {"missing_by_column": {"sex": ["U"]}},
    }
    results = study_in(tmp_path, "number", "ridge", frame=frame, data=data)
    new = pd.DataFrame(
        {
            "age": ["999", "３５", "NA", "<50", " 61.5 ", "old", "6e1", "unknown"],
            "income": ["39,999", "40000", "", "1,234.5", "50 000", "45000", "41000", "38000"],
            "sex": ["f", " M", "U", "N/A", "Ｍ", "X", "F", "M"],
            "stage": ["I", "II", "iii", "III", "", "I", "i", "V"],
            "seen": [
                "13/02/2021",
                "2021-03-04",
                "01/02/2021",
                "",
                "2020年5月6日",
                "25/12/2020 08:30",
                "",
                "31/01/2035",
            ],
            "dose": ["5 mg", "5", "12.5mg", "", "7 MG", "3 mg", "1 mg", "2 mg"],
            "ward": ["1", "2.0", "03", "4", "", "1", "2", "3"],
            "site": ["s3", *["s1"] * 7],
        }
    )
    check_page(browser, results, results.models[0], new, tmp_path)


FORMULAS = [
    "round([income] / 1000, 1) ^ 2 / max([age], 50, 1)",
    'if([sex] = "F" and not missing([age]) or [income] < 30000, ln([age] - 55), -sqrt(abs([age])))',
    'if([age] >= 60, "old", "young")',
    '[stage] != "II"',
    "year([seen]) + month([seen]) + floor(log10([income]) * log2(exp(min([age], 61))))",
]


def test_computed_columns_are_worked_out_from_what_is_asked(browser, tmp_path):
    def dated(frame):
        return frame.assign(seen=pd.date_range("2020-01-01", periods=len(frame), freq="9D"))

    computed = [{"name": f"made {number}", "formula": formula} for number, formula in enumerate(FORMULAS)]
    edits = {"computed": computed, "blanks": {"age": 70}, "levels": {"stage": {"I": "II", "II": "I"}}}
    data = {"features": [one["name"] for one in computed], "edits": edits}
    results = study_in(tmp_path, "number", "ridge", frame=dated(patients(150, gaps=True)), data=data)
    check_page(browser, results, results.models[0], dated(new_cases()).astype({"seen": str}), tmp_path)
    assert browser.value("[...document.querySelectorAll('.field label')].map(one => one.innerText)") == [
        *FEATURES,
        "seen",
    ]


def with_words(frame, seed):
    random, is_ill = np.random.default_rng(seed), (frame.outcome == "ill").tolist()
    signs = [["Short of breath, can’t sleep", "夜间胸痛 3 次"], ["feels well (no pain)", "无不适。Pain-free"]]
    notes = [
        f"Seen by Dr Private{seed}x{n} today. {random.choice(signs[(n % 9 == 0) == ill])}"
        for n, ill in enumerate(is_ill)
    ]
    options = ["Cough", "Fever (high; lasting)", "Rash", "Pain"]
    ticked = [";".join(random.choice(options, random.integers(4), replace=False)) for _row in is_ill]
    return frame.assign(note=notes, signs=ticked)


@pytest.mark.parametrize(("question", "kind"), [("two", "logistic"), ("two", "lightgbm"), ("time", "cox")])
def test_free_text_and_ticked_options_are_read_and_no_note_leaves(browser, tmp_path, question, kind):
    frame, new = with_words(patients(200), 0), with_words(patients(30, seed=1), 1)[["age", "note", "signs"]]
    new.loc[:1, "note"], new.loc[2, "signs"] = [None, "ＳＨＯＲＴ  of 2 breath"], " cough ;Unheard of"
    prepare = {"texts": ["note"], "options": ["signs"]}
    results = study_in(tmp_path, question, kind, frame=frame, data={"features": list(new)}, prepare=prepare)
    assert {source.part for source in results.plan.task.inputs} == {"number", "phrase", "option"}
    check_page(browser, results, results.models[0], new, tmp_path)
    assert "private0" not in (tmp_path / "calculator.html").read_text("utf-8").lower()
    browser.value("document.querySelector('[value=Cough]').click()")
    assert "signs = Cough" in text_of(browser, "bars")
    if kind != "lightgbm":
        check_page(browser, results := with_analyses(results, "coefficients"), results.models[0], new, tmp_path)


@pytest.mark.parametrize("spectra", [["snv"], ["snv", "derivative"], ["second_derivative"]])
@pytest.mark.parametrize("kind", ["pls", "tree"])
def test_spectra_are_corrected(browser, tmp_path, kind, spectra):
    random, names = np.random.default_rng(0), [str(900 + 2 * point) for point in range(30)]
    curves = pd.DataFrame(random.normal(size=(110, 30)).cumsum(axis=1).round(5), columns=names)
    frame = pd.concat([patients(110)[["age", "pressure", "sex"]], curves], axis=1)
    new = frame[80:].drop(columns="pressure").reset_index(drop=True)
    new.loc[0, names[:2]], new.loc[1, names[9:12]], new.loc[2, names] = np.nan, np.nan, np.nan
    prepare = {"spectra": spectra, "wavelengths": [names[0], names[-1]], "spectra_window": 7}
    results = study_in(tmp_path, "number", kind, frame=frame[:80], data={"features": list(new)}, prepare=prepare)
    check_page(browser, results, results.models[0], new, tmp_path)
    if kind == "pls":
        expected = from_file(results, results.models[0], new, tmp_path)
        check_page(browser, results := with_analyses(results, "coefficients"), results.models[0], new, tmp_path)
        pd.testing.assert_frame_equal(from_file(results, results.models[0], new, tmp_path), expected)


HOSTILE = ['</script><img src=x onerror="window.ran=1">', "__proto__", "<!--\"\\'{{ 7*7 }}\u2028${x}$&", "constructor"]


def test_hostile_text_stays_text_and_nothing_is_fetched(browser, tmp_path):
    frame = patients(150).replace({"sex": {"F": HOSTILE[0], "M": HOSTILE[1]}, "outcome": {"well": HOSTILE[2]}})
    frame = frame.rename(columns={"age": HOSTILE[0], "income": HOSTILE[1], "stage": HOSTILE[3]})
    frame = frame.rename(columns={"outcome": "</title><script>window.ran=1</script>"})
    data = {"features": [HOSTILE[0], HOSTILE[1], "sex", HOSTILE[3]], "labels": {"sex": "<b>sex</b>"}}
    results = study_in(tmp_path, "two", "splines", frame=frame, data=data | {"target": frame.columns[6]})
    new = frame[data["features"]][:12].assign(**{HOSTILE[3]: [*HOSTILE, *["I"] * 8]})
    check_page(browser, results, results.models[0], new, tmp_path)
    enter(browser, "pasted", new.to_csv(index=False, sep="\t"))
    assert HOSTILE[0] in text_of(browser, "rows") and "<b>sex</b>" in text_of(browser, "fields")
    assert browser.value("[window.ran, document.querySelectorAll('img, b').length, document.scripts.length]") == [
        None,
        0,
        2,
    ]
    asked = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert [url for url in asked if url != "data:,"] == [(tmp_path / "calculator.html").as_uri()]


def test_the_form_predicts_explains_and_warns_in_the_users_words(browser, tmp_path):
    data = {"labels": {"age": "Age (years)"}, "level_labels": {"outcome": {"ill": "Poorly"}, "sex": {"F": "Female"}}}
    results = study_in(tmp_path, "two", "splines", data=data, decision={"threshold": 0.3})
    open_page(browser, results, results.models[0], tmp_path)
    assert "Age (years)" in text_of(browser, "fields") and "Female" in text_of(browser, "fields")
    assert "ROC AUC" in text_of(browser, "validation") and "0.3" in text_of(browser, "call")
    before = float(text_of(browser, "value").rstrip("%"))
    enter(browser, "field-0", "120")
    enter(browser, "field-1", "30000")
    cells = browser.value("[...document.querySelectorAll('.field input, .field select')].map(one => one.value)")
    chance = from_file(results, results.models[0], pd.DataFrame([cells], columns=FEATURES), tmp_path).probability_ill[0]
    assert (text_of(browser, "name"), text_of(browser, "value")) == ("Probability of “Poorly”", f"{chance:.1%}")
    assert "guess" in text_of(browser, "warnings") and text_of(browser, "bars").startswith("Age (years) = 120")
    moves = re.findall(r"([+−][\d.]+) points", text_of(browser, "bars"))
    assert sum(float(move.replace("−", "-")) for move in moves) == pytest.approx(100 * chance - before, abs=0.2)
    enter(browser, "field-0", "12o")
    assert "cannot be read" in text_of(browser, "answer") and "%" not in text_of(browser, "answer")
    with language("zh_CN"):
        open_page(browser, results, results.models[0], tmp_path)
    assert "概率" in text_of(browser, "name")


def test_the_reasons_of_a_sum_are_its_terms(browser, tmp_path):
    results = with_analyses(study_in(tmp_path, "number", "linear"), "coefficients")
    open_page(browser, results, results.models[0], tmp_path)
    typical = float(browser.value("document.getElementById('field-0').value"))
    enter(browser, "field-1", "1")
    enter(browser, "field-0", str(typical + 10))
    shown = re.search(r"age = [\d.]+\s+\+([\d.]+)", text_of(browser, "bars"))[1]
    assert float(shown) == pytest.approx(10 * results.analyses[-1].value.equation.slopes[0, 0], rel=1e-3)


@pytest.mark.parametrize("mark", ["\t", ",", ";"])
def test_pasted_rows_are_predicted_and_copied(browser, tmp_path, mark):
    results = study_in(tmp_path, "three", "logistic", data={"labels": {"age": "Age (years)"}})
    open_page(browser, results, results.models[0], tmp_path)
    new = new_cases(8).assign(note=['=1+1,\t"x"\nmore', *"abcdefg"])
    enter(browser, "pasted", new.drop(columns="sex").to_csv(index=False, sep=mark))
    assert text_of(browser, "about-rows").endswith("lacks: sex")
    enter(browser, "pasted", new.rename(columns={"age": "Age (years)"}).to_csv(index=False, sep=mark))
    browser.value("addEventListener('copy', event => window.copied = event.clipboardData.getData('text/plain'))")
    browser.call("Runtime.evaluate", expression="document.getElementById('copy').click()", userGesture=True)
    (tmp_path / "copied.tsv").write_text(browser.value("window.copied"), "utf-8")
    copied, expected = (
        pd.read_csv(tmp_path / "copied.tsv", sep="\t"),
        from_file(results, results.models[0], new, tmp_path),
    )
    assert copied["note"][0] == "'" + new["note"][0] and copied["Not a level of the training rows"][3] == "stage"
    assert copied["Predicted class"].tolist() == expected["prediction"].tolist()
    assert copied["Probability of “b”"].tolist() == pytest.approx(expected["probability_b"].tolist())


def test_a_page_that_has_been_damaged_gives_no_prediction(browser, tmp_path):
    results = study_in(tmp_path, "number", "ridge")
    path = open_page(browser, results, results.models[0], tmp_path)
    path.write_text(path.read_text("utf-8").replace('"intercept":[', '"intercept":[-', 1), "utf-8")
    browser.open(path)
    assert "failed its own check" in text_of(browser, "fault") and not text_of(browser, "value")
    with pytest.raises(AssertionError, match="failed its own check"):
        from_page(browser, new_cases())


@pytest.mark.parametrize("kind", [*MADE_OF_ROWS, "voting"])
def test_a_model_made_of_rows_is_refused_for_the_best_that_can_leave(tmp_path, kind):
    results = study_in(tmp_path, "two", kind, "tree", "knn" if kind != "knn" else "svm", "logistic")
    with pytest.raises(CannotLeave, match=r"would hold those rows.*is Logistic regression") as refusal:
        handover(results, results.models[0], ENGINE, Watch())
    assert refusal.value.instead.model.id == "logistic"


def test_the_page_holds_no_row(browser, tmp_path):
    random = np.random.default_rng(0)
    frame = patients(150).assign(income=random.integers(10**6, 10**7, 150), name=[f"Person {n}" for n in range(150)])
    edits = {"leave_out": [{"column": "name", "when": "=", "value": "Person 149"}]}
    edits["computed"] = [{"name": "nameless", "formula": "missing([name]) + [age]"}]
    data = {"edits": edits, "features": [*FEATURES, "nameless"]}
    results = study_in(tmp_path, "two", "lightgbm", frame=frame, data=data)
    page = open_page(browser, results, results.models[0], tmp_path).read_text("utf-8")
    assert sum(str(income) in page for income in frame.income) <= 3  # the least, the middle and the most
    assert set(re.findall(r"Person \d+", page)) == {"Person 149"} and str(tmp_path) not in page
    content = json.loads(browser.value("document.getElementById('content').textContent"))
    assert not {row[1] for row, _answers in content["trials"]} & set(frame.income)


def test_a_model_that_has_a_level_for_each_person_is_refused(tmp_path):
    frame = patients(150).assign(name=[f"P{number * 7}" for number in range(150)])
    results = study_in(tmp_path, "two", "logistic", frame=frame, data={"features": ["age", "name"]})
    with pytest.raises(CannotLeave, match="value of its own in “name”"):
        handover(results, results.models[0], ENGINE, Watch())


def test_thousands_of_lightgbms_trees_stay_under_a_megabyte(browser, tmp_path):
    random = np.random.default_rng(0)
    frame = patients(2000).assign(grade=random.choice([*"abcdefghij"], 2000))
    params = {"n_estimators": 320, "num_leaves": 31, "min_child_samples": 2, "learning_rate": 0.02, "max_bin": 63}
    splitter = {"kind": "holdout", "train_size": 100, "test_size": 100}
    results = study_in(tmp_path, "three", {"kind": "lightgbm", "params": params}, frame=frame, splitter=splitter)
    check_page(browser, results, results.models[0], new_cases(), tmp_path)
    assert 700_000 < (tmp_path / "calculator.html").stat().st_size < 1_000_000


def test_a_gaussian_process_leaves_without_its_rows(browser, tmp_path):
    params = {"members": ["gaussian_process", "quick_trees"], "bags": 2}
    results = study_in(tmp_path, "number", {"kind": "thorough_blend", "params": params})
    check_page(browser, results, results.models[0], new_cases(), tmp_path)
