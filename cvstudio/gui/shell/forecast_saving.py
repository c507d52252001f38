"""Saves a forecast's next periods from the window."""

from functools import partial

from PySide6.QtWidgets import QWidget

from cvstudio.engine.progress import Watch
from cvstudio.gui.jobs.runner import Activity, Work
from cvstudio.gui.jobs.workbench import Workbench
from cvstudio.gui.widgets.asking import file_to_save, suggested_path
from cvstudio.i18n import _
from cvstudio.report.writers.forecast_file import write_forecast


def save_forecast(parent: QWidget, bench: Workbench) -> None:
    session = bench.session
    if (results := session.chosen_results) is None or bench.runner.occupied:
        return
    suggestion = suggested_path(session.path, ".xlsx")
    suggestion = suggestion.with_stem(_("{file} forecast", file=suggestion.stem))
    if path := file_to_save(parent, _("Save the forecast"), suggestion, {".xlsx": _("Excel"), ".csv": _("CSV")}):

        def work(watch: Watch) -> Work:
            predicted = write_forecast(results, path, bench.engines.get(), watch)
            yield partial(bench.saved.emit, path, predicted.findings)

        bench.runner.start(Activity("asked", _("Writing “{file}”…", file=path.name), work))
