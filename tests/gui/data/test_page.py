import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cvstudio.data.samples import SAMPLES
from cvstudio.gui.data.column_list import ABOUT, MISSING, ROLE
from cvstudio.report.blocks.chart import Points
from tests.gui.settings.hands import allowed, fill, open_table, put
from tests.support import models


def cells(view, place):
    model = view.model()
    return [model.index(row, place).data() for row in range(model.rowCount())]


def test_the_next_step_and_the_header_menu(user):
    page = user.space.pages["data"]
    user.session.open(SAMPLES["synthetic_visits"].path)
    user.settle()
    put(user, page.target, "readmitted")
    assert user.session.plan and not page.next_step.isVisible()
    about = Qt.Orientation.Horizontal, Qt.ItemDataRole.AccessibleDescriptionRole
    assert page.preview.model().headerData(0, *about) == "Category · Together"

    header = page.preview.horizontalHeader()
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(header.sectionPosition(1) + 20, 10))
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(action for action in menu.actions() if action.text() == "Left out"))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    user.settle()
    assert "age" not in user.session.plan.study.data.features
    assert page.preview.model().headerData(1, *about) == "Number · Left out"


def test_roles_and_kinds_of_many_columns(user):
    open_table(user, "synthetic_visits")
    page, names = user.space.pages["data"], list(user.session.table.kinds)
    page.tabs.setCurrentIndex(1)
    table, features = page.columns, user.session.plan.study.data.features
    user.wait(lambda: all(cells(table.view, MISSING)))
    (giveaway,) = [name for name, role in zip(names, cells(table.view, ROLE), strict=True) if role == "Left out"]
    assert cells(table.view, ABOUT)[names.index(giveaway)] == "It gives the answer away."

    table.view.selectAll()
    assert allowed(table.role) == ["feature", "left_out"]
    put(user, table.role, "left_out")
    assert user.session.plan is None and cells(table.view, ROLE).count("Left out") == len(names) - 2
    put(user, table.role, "feature")
    assert user.session.plan.study.data.features == features and user.session.plan.study.data.group == "patient_id"
    table.view.selectRow(names.index(giveaway))
    put(user, table.role, "feature")
    assert giveaway in user.session.plan.study.data.features

    put(user, table.search, "AGE")
    table.view.selectAll()
    put(user, table.kind, "category")
    assert user.session.table.kinds["age"] == "category"
    put(user, table.kind, None)
    assert user.session.table.kinds["age"] == "number"


def test_reading_can_be_changed_and_put_right(user, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Report\n" + "a;b\n" + "".join(f"{row},5;{row % 3 + 1}7\n" for row in range(20)))
    open_table(user, path)
    page = user.space.pages["data"]
    card = page.reading
    assert "Semicolon" in card.summary.text()
    user.wait(lambda: user.buttons("Start at the first row"))
    user.click(card.toggle)
    assert card.forms[0].fields.keys() == {"encoding", "delimiter", "decimal"} and not card.sheet.isVisible()
    put(user, card.missing, "27")
    assert cells(page.preview, 1)[:3] == ["17", "", "37"]

    fill(user, card.forms[1], footer_rows=100)
    assert user.session.table is None and not page.tabs.isVisible()
    user.wait(lambda: user.buttons("Detect the layout again"))
    user.click(card.forms[1].lines["footer_rows"].mark)
    assert cells(page.preview, 0)[:2] == ["0.5", "1.5"]
    path.write_text(path.read_text() + "99,5;27\n")
    user.click(card.reload)
    assert (cells(page.preview, 0)[-1], cells(page.preview, 1)[-1]) == ("99.5", "")


def test_a_workbook_offers_its_sheets(user, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name in ("one", "two"):
            pd.DataFrame({name: range(12), "y": list("ab") * 6}).to_excel(book, sheet_name=name, index=False)
    open_table(user, tmp_path / "a.xlsx")
    card = user.space.pages["data"].reading
    user.click(card.toggle)
    assert not card.forms[0].fields.keys() & {"encoding", "delimiter"}
    put(user, card.sheet, "two")
    assert list(user.session.table.kinds) == ["two", "y"]


def test_locked_targets_are_shown_nowhere_until_revealed(user):
    open_table(user, "iris")
    session, page = user.session, user.space.pages["data"]
    user.change(test_set={"size": 0.2}, models=models("tree"), splitter={"kind": "holdout"}, analyses={})
    locked = session.plan.locked_table_rows

    def hidden():
        return np.flatnonzero(np.array(cells(page.preview, 4)) == "locked")

    assert len(locked) == 30 and list(hidden()) == list(locked)
    seen = []
    page.sight.changed.connect(lambda: seen.append(set(hidden())))
    user.change(splitter={"test_size": 1000})
    user.change(splitter={"test_size": 0.3})
    user.click(page.reading.reload)
    assert len(seen) > 5 and all(rows >= set(locked) for rows in seen)

    user.wait(lambda: page.columns.model.summary("species"))
    assert page.columns.model.summary("species").counts == (40, 40, 40)
    page.tabs.setCurrentIndex(2)
    put(user, page.charts.up, "species")
    user.wait(lambda: page.charts.settled)
    assert [line[1] for line in page.charts.balance.blocks[0].table.cells] == [40, 40, 40]
    drawn = np.concatenate([layer.rows for layer in page.charts.scatter.blocks[0].layers if isinstance(layer, Points)])
    assert sorted([*drawn, *locked]) == list(range(150))

    user.run()
    user.click(user.page("final_test").reveal, "Reveal")
    assert session.test_revealed and not len(hidden())
