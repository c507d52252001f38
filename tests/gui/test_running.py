import multiprocessing
import random
import threading
from unittest import mock

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QSlider

from cvstudio.data.samples import SAMPLES
from cvstudio.gui.pages.base import LazyPage
from cvstudio.gui.pages.controls import ControlsBar
from cvstudio.gui.shell.preferences_dialog import PreferencesDialog
from cvstudio.gui.state.preferences import change_preferences
from cvstudio.report.blocks.chart import Chart, Zone
from tests.support import models

ENDLESS = {"kind": "random_forest", "params": {"n_estimators": 50_000}}  # many minutes


def test_cancel_keeps_what_has_finished_and_closing_in_a_run_leaves_no_worker(user_with_workers):
    change_preferences(workers=1)
    user = user_with_workers.start()
    user.open("digits", models=[*models("baseline"), ENDLESS])
    control = user.space.run_control
    user.click(control.button, settle=False)
    user.wait(lambda: user.session.results)
    assert user.caveats == ["running"] and not control.button.isVisible()
    offers_languages = []
    with mock.patch.object(PreferencesDialog, "exec", lambda box: offers_languages.append(box.language.isEnabled())):
        user.window.edit_preferences()
    assert offers_languages == [False]
    user.click(control.progress.cancel)
    assert [model.model.kind for model in user.session.results.models] == ["baseline"]
    assert user.caveats == ["stopped"] and control.button.isEnabled()

    user.click("Run again", settle=False)
    user.wait(multiprocessing.active_children)  # Cancel ended the earlier worker
    assert user.space.bench.runner.running_study
    user.replies.append("Don't save")
    assert user.window.close()
    assert not multiprocessing.active_children()


def test_results_go_stale_with_a_change_and_come_back_with_undo(user):
    user.open()
    results = user.run()
    user.session.apply({"seed": 1})
    assert user.caveats == ["stale"]  # before the new plan is ready
    user.settle()
    assert user.caveats == ["stale"] and user.session.results is results
    user.menu("undo")
    assert user.caveats == [] and user.session.study.seed == 0
    user.menu("redo")
    user.click("Run again")
    assert user.caveats == [] and user.session.results.plan.study.seed == 1


def test_reading_a_changed_file_again_makes_the_results_stale(user, tmp_path):
    lines = SAMPLES["iris"].path.read_text().splitlines()
    (tmp_path / "t.csv").write_text("\n".join(lines))
    user.open(data={"file": str(tmp_path / "t.csv")})
    user.run()
    (tmp_path / "t.csv").write_text("\n".join(lines[:-9]))
    user.menu("reload")
    assert len(user.session.table.frame) == 141 and user.caveats == ["stale"]


def test_opening_another_file_in_a_run_shows_nothing_of_that_run(user):
    user.open()
    user.click(user.space.run_control.button, settle=False)
    user.open("wine")
    assert user.session.results is None and user.session.table.name == "wine.csv"
    assert not user.page("summary").blocks.blocks
    assert user.run().plan.table.name == "wine.csv"


def test_run_waits_for_the_latest_settings(user):
    user.open()
    for seed in range(1, 5):
        user.session.apply({"seed": seed})
    assert user.run().plan.study.seed == 4


def test_the_test_set_is_revealed_only_when_confirmed_and_looks_outlast_runs(user):
    user.open()
    user.run()
    page = user.page("final_test")
    user.click("Lock away a fifth and run again")
    assert len(user.session.results.plan.test) == 30 and not user.session.stale
    user.click(page.reveal, "Cancel")
    assert user.session.results.test is None and not user.session.test_revealed
    user.click(page.reveal, "Reveal")
    assert user.session.results.test.model == user.session.results.best.model and user.session.test_revealed
    revealed = user.session.results.test
    assert user.run().test.predictions is revealed.predictions and len(user.session.looks) == 1

    user.change(models=models("naive_bayes"))
    assert not page.reveal.isEnabled()
    assert len(user.run().looks) == 1 and user.session.results.test is None
    assert page.blocks.blocks[0].title == "This run has not been scored on the test set"
    user.click(page.reveal, "Reveal")
    assert "looked before" in user.questions[-1]
    user.click(user.page("history").run_lines[1].restore)
    assert len(user.session.results.looks) == 2


def test_rows_behind_a_chart_never_show_a_locked_target(user):
    user.open(test_set={"size": 0.2})
    plan = user.session.plan
    locked, free = plan.locked_table_rows[0], plan.task.table_rows[plan.development[0]]
    user.page("folds").blocks.rows_clicked.emit([locked, free])
    user.settle()
    targets = {line[0] - 1: line[1] for line in user.space.rows_panel.view.grid.cells}
    assert user.space.rows_panel.isVisible()
    assert targets == {locked: "locked", free: plan.table.frame["species"][free]}


def test_a_page_computes_what_it_needs_when_it_is_opened(user):
    user.open()
    assert not user.run().analyses
    user.page("learning")
    assert "learning_curve" in {done.request.analysis for done in user.session.results.analyses}


def test_the_tutorials_tree_overfits_on_iris_only_without_the_petals(user):
    def shaded():
        user.run()
        curve = next(
            one for one in user.page("learning").blocks.blocks if isinstance(one, Chart) and "complexity" in one.key
        )
        return [layer.label for layer in curve.layers if isinstance(layer, Zone)]

    user.open(splitter=None, models=models("tree"))
    assert shaded() == ["Underfitting", "Overfitting side"]
    user.change(data={"ignore": [name for name in user.session.table.kinds if "petal" in name]})
    assert shaded() == ["Underfitting", "Overfitting"]


def test_a_cancelled_analysis_waits_to_be_asked_for_again(user, monkeypatch):
    user.open()
    user.run()
    runner, engines, cancelled = user.space.bench.runner, user.space.bench.engines, threading.Event()
    monkeypatch.setattr(engines, "get", lambda get=engines.get: cancelled.wait() and get())
    runner.changed.connect(lambda: (runner.cancel(), cancelled.set()), Qt.ConnectionType.SingleShotConnection)
    page = user.page("learning")
    assert page.resume.isVisible() and runner.job is None
    user.click(page.resume)
    assert user.session.results.analyses and not page.resume.isVisible()


def test_a_slider_keeps_its_place_and_the_scrolling_and_reaches_the_report(user):
    user.open("breast_cancer", models=models("naive_bayes"))
    user.run()
    page = user.page("predictions")
    slider, bar = page.findChild(QSlider), page.area.verticalScrollBar()
    bar.setValue(150)
    for value in range(50, 10, -4):
        slider.setValue(value)
        user.qtbot.wait(2)
    user.settle()
    assert page.findChild(QSlider) is slider and slider.value() == 14 and bar.value() == 150
    assert user.session.report_options.chosen["predictions"] == {"threshold": 0.14}


def test_a_control_for_one_chart_stands_above_that_chart(user):
    user.open()
    user.run()
    page = user.page("predictions")
    page.parts.turn_to("rows")
    user.settle()
    (bar,) = [bar for bar in page.blocks.findChildren(ControlsBar) if bar.findChildren(QComboBox)[1:]]
    across = bar.editor("across")
    down = QPoint(0, -120)
    keys = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(across, QWheelEvent(QPointF(), QPointF(), down, down, *keys))
    assert across.currentIndex() == 0  # scrolling past it changes nothing
    across.setCurrentIndex(2)
    user.settle()
    choices, regions = page.blocks.blocks[-3:-1]
    assert choices.controls[0].value == regions.x.label == across.currentText()
    assert bar.isVisible() and not page.controls.more.isVisible()


def test_random_actions_never_show_results_against_other_settings(user, monkeypatch):
    user.open()
    space, session, chance = user.space, user.session, random.Random(0)
    monkeypatch.setattr(space.keeper, "may_leave", lambda: True)
    quick = session.study.written()

    def reopen():
        user.window.open_file(SAMPLES[chance.choice(["iris", "wine"])].path)
        session.apply({key: quick[key] for key in ("models", "splitter", "analyses")})

    actions = [
        *(user.window.menus.actions[key].trigger for key in ("run", "run", "run", "cancel", "undo", "redo", "reload")),
        lambda: session.apply({"seed": chance.randrange(3)}),
        lambda: session.apply({"splitter": {"kind": "kfold", "n_splits": chance.choice([2, 3, 900])}}),
        lambda: session.apply({"test_set": {"size": chance.choice([0, 0.2])}}),
        lambda: space.turn_to(chance.choice(["data", "folds", "summary", "scores", "final_test", "history"])),
        lambda: session.runs and space.bench.restore(chance.randrange(len(session.runs))),
        lambda: chance.random() < 0.3 and reopen(),
    ]
    checked = 0
    for step in range(200):
        chance.choice(actions)()
        user.settle() if step % 10 == 0 else user.qtbot.wait(1)
        if step % 50 == 0:  # how far the other steps get depends on the machine
            user.change(splitter=quick["splitter"])
            user.page("summary")
            user.run()
        page = space.pages[space.page_key]
        if isinstance(page, LazyPage) and page.warns_of_staleness and page.shown_plan and "stale" not in user.caveats:
            checked += 1
            shown = page.shown_plan
            assert session.busy or shown.table is session.table  # a restored run brings its table a moment later
            assert shown.written == session.study or shown.study == session.plan.study
    assert checked >= 4
