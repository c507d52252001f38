"""The window's one state: the table, the study, its plan and its results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QObject, Signal

from cvstudio.analysis.checks.final_test import rows_key
from cvstudio.analysis.chosen import naming_choice
from cvstudio.analysis.conclusions import with_looks
from cvstudio.analysis.results import Look, Results
from cvstudio.data.changes import what_changed
from cvstudio.data.table import Table
from cvstudio.errors import InputError
from cvstudio.gui.jobs.background import Background, guarded
from cvstudio.gui.state.tables import TableGone, Tables
from cvstudio.planning.plan import Plan
from cvstudio.planning.planner import make_plan
from cvstudio.planning.rows.cohorts import read_external
from cvstudio.project.options import ReportOptions
from cvstudio.project.project import Project, Run, is_alike, is_same_study, looks_with, new_run, relabelled
from cvstudio.study import Data, Model, Read, Study, patched
from cvstudio.study.edits import Edits


class Session(QObject):
    table_changed = Signal()
    study_changed = Signal()  # at once; `plan` is then the earlier one until `plan_changed`
    plan_changed = Signal()  # also on a problem, when `plan` is None
    results_changed = Signal()
    runs_changed = Signal()
    options_changed = Signal()
    labels_changed = Signal()  # the run that is showing takes them at once
    refused = Signal(object)  # an InputError: the file could not give the table, so all stays as it was
    read_anew = Signal(object)  # the Messages that say how a newer file's table differs
    replaced = Signal()  # by other work: whatever is being computed is no longer wanted

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.plan: Plan | None = None
        self.problem: InputError | None = None
        self.runs: tuple[Run, ...] = ()
        self.shown: int | None = None  # the place of the run whose results are showing
        self.looks: tuple[Look, ...] = ()
        self.report_options = ReportOptions()
        self.unticked: tuple[tuple[int, Model], ...] = ()
        self._written: Study | None = None  # its target is "" until one is picked
        self._readable: tuple[Study, Table] | None = None  # the latest settings under which there was a table
        self._earlier: list[Study] = []
        self._later: list[Study] = []
        self._steps_when_readable: tuple[list[Study], list[Study]] = ([], [])
        self._reloading = False  # from the same file or a newer one
        self._tables = Tables()
        self._comparing = Background(self)
        self._background = Background(self, after_painting=True)

    @property
    def path(self) -> Path | None:
        return Path(self._written.data.file) if self._written else None

    @property
    def read(self) -> Read:
        return self.data.read

    @property
    def edits(self) -> Edits:
        return self.data.edits

    @property
    def chosen_results(self) -> Results | None:
        """With the model that the study now chooses, which may have changed since the run."""
        return naming_choice(self.results, self.study.chosen) if self.results and self.study else self.results

    @property
    def data(self) -> Data:
        """Even before a target is picked."""
        return self._written.data if self._written else Data("", "")

    @property
    def study(self) -> Study | None:
        return self._written if self._written and self._written.data.target else None

    @property
    def results(self) -> Results | None:
        return None if self.shown is None else self.runs[self.shown].results

    @property
    def project(self) -> Project | None:
        if self._readable is None:
            return None
        study, table = self._readable
        test_table = self._tables.test_table(study)
        return Project(study, table, test_table, self.runs, self.shown, self.looks, self.report_options, self.unticked)

    @property
    def busy(self) -> bool:
        """Reading or planning."""
        return self._background.busy or self._comparing.busy

    @property
    def stale(self) -> bool:
        if self.results is None:
            return False
        made = self.results.plan
        if self.busy:
            is_same = self.study is not None and is_alike(made.written, self.study)
            return not is_same or made.table is not self._tables.table(made.written)
        # The report states the answers, so confirming one that was assumed calls for a new run too.
        plan = self.plan
        return not (plan and is_same_study(plan, made) and plan.answers == made.answers)

    @property
    def test_revealed(self) -> bool:
        return self.plan is not None and self.is_revealed(self.plan)

    def is_revealed(self, plan: Plan) -> bool:
        return bool(self.looks) and rows_key(plan) in {look.rows_key for look in self.looks}

    @property
    def steps_taken(self) -> int:
        return len(self._earlier)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._later)

    def open(self, path: Path) -> None:
        self.open_study(Study(Data(str(path.absolute()), "")))

    def open_study(self, study: Study) -> None:
        self._start_afresh(study)
        self._change(study)

    def open_project(self, project: Project) -> None:
        self._start_afresh(project.study)
        self.runs, self.shown = project.runs, project.shown
        self.looks, self.report_options, self.unticked = project.looks, project.report, project.unticked
        self._tables.add(project.study, project.table, project.test_table)
        self._change(project.study)
        for signal in (self.replaced, self.results_changed, self.runs_changed):
            signal.emit()

    def close(self) -> None:
        self._start_afresh(None)

    def reload(self) -> None:
        """The table that is open stays if the file cannot be read."""
        if self._written:
            self._reloading = True
            self._change(self._written)

    def use_file(self, path: Path) -> None:
        """In place of the study's own, which can be undone. The study, its labels and its history stay."""
        data, file = self.data, str(path.absolute())
        if file == data.file:
            self.reload()
        elif self._written:
            joins = [one.written() | ({"file": file} if one.file == data.file else {}) for one in data.joins]
            self._reloading = True
            self.apply({"data": {"file": file, "joins": joins}})

    def trial(self, patch: dict[str, Any]) -> Callable[[], Table]:
        """Work for the background, which gives the table as this change would make it."""
        assert self._written is not None
        return partial(guarded, partial(self._tables.read, patched(self._written, patch), self.project))

    def edit(self, patch: dict[str, Any], target: str | None = None, tried: Table | None = None) -> None:
        """As `apply`, with another target in the same step, and with the table that a `trial` of the change gave."""
        if self._written:
            study = patched(self._written, patch)
            if tried:
                self._tables.add(study, tried)
            self._step(study if target in (None, study.data.target) else self._aimed_at(str(target), study))

    def set_target(self, name: str) -> None:
        self.edit({}, name)

    def _aimed_at(self, name: str, study: Study) -> Study:
        """Whatever was chosen to suit the earlier target goes back to its recommended value."""
        data, self.unticked = study.data, ()
        reset: dict[str, Any] = {"target": name, "task": None, "positive": None, "features": None}
        reset |= dict.fromkeys(("duration", "start", "event_date", "horizon", "horizons", "time_unit"))
        reset |= dict.fromkeys(("competing", "competing_columns", "entry", "visit", "landmark", "endpoint"))
        reset |= {key: None for key in ("group", "time") if getattr(data, key) == name}
        reset |= {"ignore": [column for column in data.ignore if column != name], "keep": []}
        patch: dict[str, Any] = {"data": reset, "metrics": None, "splitter": None, "models": None, "analyses": None}
        patch |= {"decision": None, "chosen": None}
        return patched(study, patch | ({"test_set": {"stratify": None}} if study.test_set else {}))

    def apply(self, patch: dict[str, Any]) -> None:
        """Change the study as `study.patched` does, which raises InputError for a value that no study can hold."""
        if self._written:
            self._step(patched(self._written, patch))

    def undo(self) -> None:
        self._travel(self._earlier, self._later)

    def redo(self) -> None:
        self._travel(self._later, self._earlier)

    def add_run(self, results: Results) -> None:
        """It takes the place of a run of the same plan that was stopped."""
        if not (self.results and self.results.plan is results.plan and not self.results.complete):
            self.runs, self.shown = (*self.runs, new_run(results, len(self.runs) + 1)), len(self.runs)
        self.update_results(results)

    def update_results(self, results: Results) -> None:
        """Fuller results for the run that is showing."""
        assert self.shown is not None and self.results is not None and results.plan is self.results.plan
        self.looks = looks_with(self.looks, results.looks, known=self.looks)
        self._change_run(self.shown, results=with_looks(results, self.looks))
        self.results_changed.emit()

    def take_history(self, project: Project) -> None:
        """Of this project, once another window's runs and looks have been added to it."""
        self.runs, self.looks = project.runs, project.looks
        if self.results:
            self.update_results(self.results)
        else:
            self.runs_changed.emit()
            self.results_changed.emit()

    def rename_run(self, place: int, name: str) -> None:
        self._change_run(place, given_name=name)

    def restore_run(self, place: int, results: Results) -> None:
        """Go back to its settings too, which can be undone."""
        plan, self.shown = results.plan, place
        self._tables.add(plan.written, plan.table, plan.test_table)
        study = relabelled(plan.written, like=self._written or plan.written)
        self._change(study) if study == self._written else self._step(study)
        self.update_results(results)

    def change_report_options(self, **changes: Any) -> None:
        self.report_options = msgspec.structs.replace(self.report_options, **changes)
        self.options_changed.emit()

    def _start_afresh(self, study: Study | None) -> None:
        self._background.cancel()
        self._comparing.cancel()
        self._written, self._reloading = study, False
        self.table = self.plan = self.problem = self.shown = self._readable = None
        self.runs, self.looks, self._earlier, self._later = (), (), [], []
        self.report_options, self.unticked = ReportOptions(), ()
        self._tables.clear()
        changes = (self.table_changed, self.study_changed, self.plan_changed, self.results_changed, self.runs_changed)
        for signal in (self.replaced, *changes):
            signal.emit()

    def _change_run(self, place: int, **changes: Any) -> None:
        self.runs = (*self.runs[:place], replace(self.runs[place], **changes), *self.runs[place + 1 :])
        self.runs_changed.emit()

    def _step(self, study: Study) -> None:
        if self._written and study != self._written:
            self._earlier.append(self._written)
            self._later.clear()
            self._change(study)

    def _travel(self, source: list[Study], behind: list[Study]) -> None:
        if source and self._written:
            behind.append(self._written)
            self._change(source.pop())

    def _change(self, study: Study) -> None:
        earlier, self._written = self._written or study, study
        if relabelled(study, like=earlier) != study:
            self.labels_changed.emit()
        if not self._reloading and (table := self._tables.table(study)):
            self._take_table(table)
        else:
            work = partial(self._tables.read, study, None if self._reloading else self.project)
            self._background.start(partial(guarded, work), self._take_table, self._fail_to_read)
        self.study_changed.emit()

    def _take_table(self, table: Table) -> None:
        study = self._written
        assert study is not None
        if self._reloading:
            earlier, old = self._readable or (study, table)
            self._comparing.start(partial(what_changed, old, table), self.read_anew.emit)
            if earlier.data.file == study.data.file:
                self._tables.clear()
            self._reloading = False
        self._tables.add(study, table)
        is_new, self.table, self._readable = table is not self.table, table, (study, table)
        self._steps_when_readable = [*self._earlier], [*self._later]
        inputs = (study, table, self._tables.test_table(study))
        if study.data.target:
            # A run's own plan is used again, since a later version might plan the same study differently.
            plans = (run.results.plan for run in reversed(self.runs) if is_alike(run.results.plan.written, study))
            known = next((plan for plan in plans if (plan.table, plan.test_table) == inputs[1:]), None)
            work = (lambda: known) if known else partial(_plan, *inputs)
            self._background.start(partial(guarded, work), self._take_plan, self._fail)
        else:
            self._background.cancel()
        if is_new or not study.data.target:
            self.plan = self.problem = None
            if is_new:
                self.table_changed.emit()
            self.plan_changed.emit()

    def _take_plan(self, plan: Plan) -> None:
        self._tables.add(plan.written, plan.table, plan.test_table)
        is_new, self.table = plan.table is not self.table, plan.table  # read again, without the locked rows' say
        self.plan, self.problem = plan, None
        if is_new and self._readable:
            self._readable = self._readable[0], plan.table
            self.table_changed.emit()
        self.plan_changed.emit()

    def _refuse(self, problem: InputError) -> None:
        assert self._readable is not None
        self._earlier, self._later = self._steps_when_readable
        self._change(self._readable[0])
        self.refused.emit(problem)

    def _fail_to_read(self, problem: InputError) -> None:
        was_reloading, self._reloading = self._reloading, False
        if isinstance(problem, TableGone) or (was_reloading and self.table):
            self._refuse(problem)
            return
        self.table, self.plan, self.problem = None, None, problem
        self.table_changed.emit()
        self.plan_changed.emit()

    def _fail(self, problem: InputError) -> None:
        self.plan, self.problem = None, problem
        self.plan_changed.emit()


def _plan(study: Study, table: Table, test_table: Table | None) -> Plan:
    return make_plan(study, table, test_table or read_external(study, table))
