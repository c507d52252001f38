"""Competing risks, horizons and a landmark, by mouse."""

import docx
import pytest

from cvstudio.gui.settings.form import ProblemBox
from tests.gui.settings.hands import open_table, put
from tests.planning.test_follow_up_records import intervals, with_death_column, with_kinds


def opened(user, tmp_path, table, target):
    table.to_csv(tmp_path / "table.csv", index=False)
    return open_table(user.start(), tmp_path / "table.csv", target, painted=False).data.follow_up


@pytest.mark.parametrize("is_real", [False, True])
def test_from_a_table_with_a_death_column_to_a_manuscript_with_three_horizons(user, tmp_path, request, is_real):
    if is_real:
        path = request.getfixturevalue("shared_data") / "reference" / "mgus2.csv"
        lines = open_table(user.start(), path, "pstat", painted=False).data.follow_up
    else:
        lines = opened(user, tmp_path, with_death_column()[0].eval("rtime = rtime / 15\ndtime = dtime / 15"), "relapse")
    assert lines.competing_column.currentText() == "death" and not lines.competing.isVisible()
    put(user, lines.unit, "months")
    lines.horizons.setCurrentIndex(lines.horizons.findText("12, 36, 60"))
    lines.horizons.activated.emit(lines.horizons.currentIndex())
    user.settle()
    assert user.session.plan.task.target.horizons == (12, 36, 60)
    user.change(models=[{"kind": "fine_gray"}], splitter={"n_splits": 3})
    user.run()
    user.page("report").manuscript.click()
    user.settle()
    user.space.bench.save_report(tmp_path / "paper.docx")
    user.settle()
    text = " ".join(paragraph.text for paragraph in docx.Document(tmp_path / "paper.docx").paragraphs)
    assert all(
        words in text for words in ("by 12, 36 and 60 months", "cumulative incidence", "Gray's test", "Nomogram")
    )


def test_the_event_and_what_competes_are_chosen(user, tmp_path):
    lines = opened(user, tmp_path, with_kinds(), "outcome")
    put(user, lines.competing.boxes["died of other causes"], False)
    assert not user.session.plan.task.target.has_competing
    put(user, lines.event, "died of other causes")
    assert user.session.plan.study.data.competing == ["died of disease"]
    put(user, lines.horizons, "400; 200")
    assert user.session.plan.task.target.horizons == (200, 400)
    put(user, lines.horizons, "soon")
    assert user.session.plan.task.target.horizons == (200, 400) and lines.horizons.currentText() == "200, 400"
    (refusal,) = (box for box in lines.lines["horizons"].parent().findChildren(ProblemBox) if box.isVisible())
    assert refusal.y() > lines.lines["horizons"].y()
    put(user, lines.horizons, "400")
    assert not refusal.isVisible()


def test_intervals_offer_a_landmark(user, tmp_path):
    lines = opened(user, tmp_path, intervals(), "event")
    assert lines.entry.currentText() == "start" and user.session.plan.task.target.has_intervals
    put(user, lines.landmark, 300)
    task = user.session.plan.task
    assert not task.target.has_intervals and task.frame.id.is_unique
