"""Asks which model should predict, for which file, and where the predictions go."""

from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from cvstudio.analysis.results import Results
from cvstudio.data.reading import SUFFIXES
from cvstudio.gui.jobs.workbench import Workbench
from cvstudio.gui.widgets.asking import file_to_open, file_to_save
from cvstudio.gui.widgets.basic import Button, Label, choice, column, row
from cvstudio.i18n import _


class PredictDialog(QDialog):
    def __init__(self, parent: QWidget, bench: Workbench, results: Results) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Predict for a new file"))
        self.setMinimumWidth(480)
        self._bench = bench
        chosen = (bench.session.chosen_results or results).chosen
        self.model = choice(_("Model"), [(model.id, model.name) for model in results.ranked], chosen and chosen.id)
        self.all_rows = QCheckBox(_("Train on the test set's rows too"))
        self.choose = Button(_("Choose the file…"), self._choose_files, primary=True)
        self.choose.setDefault(True)
        lines = column(self)
        lines.setContentsMargins(18, 16, 18, 14)
        about = _("The model is trained again and applied to each new row. The file needs the same column names.")
        lines.addWidget(Label(about))
        lines.addWidget(self.model)
        lines.addWidget(self.all_rows)
        self.all_rows.setVisible(len(results.plan.test) > 0)
        if bench.session.stale:
            lines.addWidget(Label(_("This uses the settings of the results on show, not your later changes."), "hint"))
        lines.addLayout(row(None, Button(_("Cancel"), self.reject), self.choose))

    def _choose_files(self) -> None:
        if source := file_to_open(self, _("Choose the rows to predict for"), _("Tables"), SUFFIXES):
            suggestion = source.with_name(_("{file} predictions", file=source.stem) + ".xlsx")
            if path := file_to_save(
                self, _("Save the predictions"), suggestion, {".xlsx": _("Excel"), ".csv": _("CSV")}
            ):
                self._bench.predict(source, path, self.model.currentData(), self.all_rows.isChecked())
                self.accept()
