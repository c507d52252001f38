"""An analyst's and a laboratory scientist's table, from the file to the report."""

from tests.gui.data.test_shapes import edit, tried
from tests.gui.settings.hands import open_table, put


def report_of(user, tmp_path):
    user.run()
    user.menu("save_report", tmp_path / "report.html")
    user.wait((tmp_path / "report.html").exists)
    return (tmp_path / "report.html").read_text(encoding="utf-8")


def set_role(user, names, role):
    page = user.space.pages["data"]
    page.tabs.setCurrentIndex(1)
    for name in names:
        page.columns.view.selectRow(page.columns.model.names.index(name))
        put(user, page.columns.role, role)


def test_churn_with_its_second_sheet_its_notes_and_costs(user, shared_data, tmp_path):
    panel = open_table(user, shared_data / "jobs" / "churn.xlsx", "churn", painted=False)
    edit(user, "Join another table…")
    tried(user)
    user.click("Apply")
    set_role(user, ["Last call note"], "feature")
    assert [use.kind for use in user.session.plan.basis.uses] == ["new_rows"]
    put(user, panel.data.cut_off.way, "costs")
    put(user, panel.data.cut_off.costs["miss"], 4)
    assert user.session.plan.task.cut_off == 0.2 and "CustomerID" in user.session.plan.left_out
    report = report_of(user, tmp_path)
    assert user.session.results.best.estimate > 0.85
    for text in ("700 of 700 rows", "that matter", "What the mistakes cost", "The top 10% hold", "a miss costs 4"):
        assert text in report


def test_fat_from_spectra(user, shared_data, tmp_path):
    open_table(user, shared_data / "jobs" / "nir.csv", "Fat", painted=False)
    set_role(user, ["Rep", "Moisture", "Protein"], "left_out")
    report = report_of(user, tmp_path)
    assert user.session.results.models[0].scores["root_mean_squared_error"].estimate < 2.5
    for text in ("The spectra", "The coefficients along the spectrum", "RPD", "Savitzky"):
        assert text in report
    assert "By a published rule" not in report and "Univariable" not in report
