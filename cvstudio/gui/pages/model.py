"""The Model page: a page of results, and the buttons that put the model to use."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from cvstudio.analysis.model.handover import CannotLeave, Handover, handover
from cvstudio.analysis.results import Request, Results
from cvstudio.analysis.running import run_requests
from cvstudio.engine.progress import Watch
from cvstudio.gui.jobs.runner import Activity, Work
from cvstudio.gui.jobs.workbench import Workbench
from cvstudio.gui.pages.case_dialog import CaseDialog
from cvstudio.gui.pages.results import ResultsPage
from cvstudio.gui.widgets.asking import ask, file_to_save, suggested_path
from cvstudio.gui.widgets.basic import Button, plain_caption, row
from cvstudio.i18n import _
from cvstudio.report.blocks.view import CHOSEN, Page, View
from cvstudio.report.calculators import check_calculator_path
from cvstudio.report.calculators.excel import write_calculator
from cvstudio.report.calculators.web import write_web_calculator
from cvstudio.report.labels import with_labels_of
from cvstudio.report.pages.model import ModelView


class ModelPage(ResultsPage):
    def __init__(self, bench: Workbench, page: Page) -> None:
        super().__init__(bench, page)
        self._view = ModelView(())
        self.dialog: CaseDialog | None = None
        self.one_case = Button(_("Predict one case…"), self._open_form)
        self.web_calculator = Button(_("Save a web calculator…"), self._save_web_calculator)
        self.calculator = Button(_("Save an Excel calculator…"), self._save_calculator)
        self.equation = Button("", self._show_equation)
        self.lines.insertLayout(0, row(self.one_case, self.web_calculator, self.calculator, self.equation, None))
        bench.runner.changed.connect(self._offer_buttons)
        self.session.replaced.connect(self._close_form)
        self._offer_buttons()

    def present(self, content: View | None) -> None:
        super().present(content)
        self._view = content if isinstance(content, ModelView) else ModelView(())
        self._offer_buttons()

    def _offer_buttons(self) -> None:
        view = self._view
        self.one_case.setVisible(view.model is not None)
        self.calculator.setVisible(view.fits_workbook)
        self.web_calculator.setVisible(
            view.model is not None and not (self.shown_plan and self.shown_plan.task.calendar)
        )
        for button in (self.calculator, self.web_calculator):
            button.setEnabled(not self.bench.runner.occupied)
        self.equation.setVisible(view.other_equation is not None)
        if view.other_equation:
            self.equation.setText(
                plain_caption(_("Choose {model} and show its equation", model=view.other_equation.name))
            )

    def _show_equation(self) -> None:
        if self._view.other_equation:
            self._choose(CHOSEN, self._view.other_equation.id)

    def _open_form(self) -> None:
        if self.session.results and self._view.model:
            self.dialog = CaseDialog(self, with_labels_of(self.session.study, self.session.results), self._view.model)
            self.dialog.finished.connect(self._forget_form)
            self.dialog.open()

    def _forget_form(self) -> None:
        if self.dialog:
            self.dialog.deleteLater()
        self.dialog = None

    def _close_form(self) -> None:
        if self.dialog:
            self.dialog.reject()

    def _ask_for_path(self, title: str, suffix: str, kind: str) -> Path | None:
        suggestion = suggested_path(self.session.path, suffix)
        suggestion = suggestion.with_stem(_("{file} calculator", file=suggestion.stem))
        return file_to_save(self.window(), title, suggestion, {suffix: kind})

    def _write(self, results: Results, path: Path, write: Callable[[Watch], Work]) -> None:
        def work(watch: Watch) -> Work:
            check_calculator_path(path, results.plan.study.files.values())
            yield from write(watch)

        self.bench.runner.start(Activity("asked", _("Writing “{file}”…", file=path.name), work))

    def _save_calculator(self) -> None:
        shown, study, model, bench = self.session.results, self.session.study, self._view.model, self.bench
        path = self._ask_for_path(_("Save an Excel calculator"), ".xlsx", _("Excel workbook"))
        if not (path and shown and model):
            return

        def write(watch: Watch) -> Work:
            results, engine = shown, bench.engines.get()
            for results in run_requests(shown, [Request("coefficients", model.id)], engine, watch):
                yield partial(self.session.update_results, results)
            write_calculator(with_labels_of(study, results), model, path, engine, watch)
            yield partial(bench.saved.emit, path, ())

        self._write(shown, path, write)

    def _save_web_calculator(self) -> None:
        shown, study, model = self.session.results, self.session.study, self._view.model
        path = self._ask_for_path(_("Save a web calculator"), ".html", _("Web page"))
        if not (path and shown and model):
            return

        def write(watch: Watch) -> Work:
            results = with_labels_of(study, shown)
            try:
                yield from self._written(results, handover(results, model, self.bench.engines.get(), watch), path)
            except CannotLeave as refusal:
                if refusal.instead is None:
                    raise
                yield partial(self._offer_instead, results, str(refusal), refusal.instead, path)

        self._write(shown, path, write)

    def _offer_instead(self, results: Results, why: str, other: Handover, path: Path) -> None:
        if ask(self.window(), why, "", [_("Save {model}", model=other.model.name)]) == 0:
            self._write(results, path, lambda watch: self._written(results, other, path))

    def _written(self, results: Results, handed: Handover, path: Path) -> Work:
        write_web_calculator(results, handed, path)
        yield partial(self.bench.saved.emit, path, handed.findings)
