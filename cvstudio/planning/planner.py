"""Completes a study step by step: target, structure, test set, features, splits, models."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from cvstudio.catalog.metrics import METRICS
from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task
from cvstudio.errors import InputError
from cvstudio.findings import most_important_first
from cvstudio.i18n import message
from cvstudio.planning import forecast, target
from cvstudio.planning.basis import basis_of
from cvstudio.planning.checks import check_plan
from cvstudio.planning.columns import features, leaks, missing_codes, own_columns
from cvstudio.planning.columns.prepared import with_inputs
from cvstudio.planning.detect.nominees import Nominee
from cvstudio.planning.follow_up import outcomes_of
from cvstudio.planning.models import lineup
from cvstudio.planning.notes import Notes, untargeted_text
from cvstudio.planning.order import completed_orders
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows import design, sampling, structure
from cvstudio.planning.rows.blank_targets import ask_about_blanks
from cvstudio.planning.rows.locked import plan_without_their_say
from cvstudio.planning.rows.tables import check_test_target, final_test_findings, read_tables, stacked
from cvstudio.planning.splitting import validation
from cvstudio.questions import worth_asking
from cvstudio.study import Analyses, LearningCurve, Study

FEWEST_ROWS = 8
FEWEST_ROWS_WITH_WRITTEN_SPLITTER = 4


def plan_study(study: Study) -> Plan:
    return make_plan(study, *read_tables(study))


def make_plan(written: Study, table: Table, test_table: Table | None = None) -> Plan:
    """Raises InputError, before any fit, for a study that cannot be run."""
    return plan_without_their_say(_plan, written, table, test_table)


def _plan(written: Study, table: Table, test_table: Table | None) -> Plan:
    notes = Notes(list(table.findings))
    named = sampling.with_row_roles(_with_true_names(written, table), table, notes)
    outcomes = outcomes_of(named, table, test_table, notes)
    study, table, test_table = outcomes.without_them(named)
    study = own_columns.with_true_names(study, table)
    study, task, nominees = _usable_task(study, table, test_table, notes)

    columns = features.candidate_columns(table, task, study, notes)
    if not columns:
        raise InputError(message("No column is left to predict from. Use at least one column that varies."))
    copies = structure.copies_to_keep(table, task, study, columns, notes)
    task = structure.with_structure(table, task, study, copies, notes)
    task = dataclasses.replace(task, copy_columns=() if copies is None else tuple(columns))

    study, task = forecast.with_history(written, study, task, table, notes)
    test_set = validation.completed_test_set(task, study, notes)
    development, test = validation.development_and_test(task, test_set, len(table.frame), study.seed)
    _check_enough_left(task, development, study)
    found = leaks.leaks_among(table, task, development, study.data.target, columns)
    honest = leaks.without_leaks(found, study.data, columns, notes)
    honest = features.without_repeat_numbers(table, task, development, study.data, honest, notes)
    columns = honest if task.calendar else features.with_trend(table, task, development, study.data, honest, notes)
    used = own_columns.with_named_columns(columns, study)
    study, task = with_inputs(table, study, task, used, development, notes)
    notes.findings += final_test_findings(table, test_table, task, study.data, development, test)

    probed, (study, task) = task, outcomes.restored(study, task, development, notes)
    task = target.with_cut_off(task, study)
    splitter, splits = validation.outer_splits(task, development, study, notes)
    development = structure.in_time_order(task, development)
    metrics = lineup.completed_metrics(task, study, development, splits, notes)
    metric = outcomes.probe_metric(METRICS[metrics[0]])
    notes.questions += outcomes.questions(named.data, task, development, columns, metric)
    notes.questions += missing_codes.ask_about_codes(table, probed, development, named.data, metric)
    notes.questions += ask_about_blanks(outcomes.table, named.data)
    study = replace(study, data=replace(study.data, features=columns))
    basis = basis_of(table, task, development, written, study, nominees, METRICS[metrics[0]])
    study = forecast.with_models(written, study, task, development, splits, columns, notes)
    basis = forecast.with_own_basis(basis, study, task, splits, metric)
    study = replace(study, prepare=lineup.completed_prepare(task, study.prepare))
    study = replace(
        study,
        data=replace(
            study.data,
            ignore=[],
            keep=[],
            keep_copies_together=copies is not None,
            orders=completed_orders(task, study.data),
        ),
        splitter=splitter,
        test_set=test_set,
        metrics=metrics,
        models=lineup.completed_models(task, splits, study, notes),
        analyses=study.analyses or Analyses(learning_curve=LearningCurve(best_only=True)),
    )
    study = own_columns.completed(study, written, task, development, notes)
    lineup.check_analysed_models(study)
    table, test_table = outcomes.table, outcomes.test_table
    plan = Plan(table, written, study, task, development, test, splits, (), notes.reasons, notes.left_out, test_table)
    findings = most_important_first([*notes.findings, *check_plan(plan)])
    questions = worth_asking(replace(one, answered=one.is_answered_by(written)) for one in notes.questions)
    return dataclasses.replace(plan, findings=findings, questions=questions, basis=basis)


def _with_true_names(study: Study, table: Table) -> Study:
    def one(name: str | None) -> str | None:
        return name and target.column_named(name, table)

    def many(names: list[str]) -> list[str]:
        return [target.column_named(name, table) for name in names]

    data, splitter = study.data, study.splitter
    many([name for name in data.kinds if name not in table.steps])  # an edit may have reshaped those
    data = replace(
        data,
        target=target.column_named(data.target, table),
        group=one(data.group),
        time=one(data.time),
        series=one(data.series),
        features=None if data.features is None else many(data.features),
        ignore=many(data.ignore),
        keep=many(data.keep),
        time_parts=data.time_parts and many(data.time_parts),
        together=many(data.together),
        place=many(data.place),
        related=data.related and replace(data.related, columns=many(data.related.columns)),
    )
    return replace(study, data=data, splitter=splitter and replace(splitter, column=one(splitter.column)))


def _usable_task(
    study: Study, table: Table, test_table: Table | None, notes: Notes
) -> tuple[Study, Task, list[Nominee]]:
    data = study.data
    kind = target.task_kind(table, data, FEWEST_ROWS_WITH_WRITTEN_SPLITTER if study.splitter else FEWEST_ROWS, notes)
    rows = np.flatnonzero(table.frame[data.target].notna())
    task = target.with_target(table.frame, table, data, kind, rows)
    untargeted = len(table.frame) - len(rows)
    if len(real := structure.real_rows(table, task, data, notes)) < len(rows):
        rows = rows[real]
        task = target.with_target(table.frame, table, data, kind, rows)
    nominees = design.nominees_of(table, task, study)
    study = design.with_design(table, task, replace(study, data=replace(data, task=kind)), nominees, notes)
    placeable = structure.placeable_rows(task, study, notes)
    _check_enough_left(task, placeable, study)
    placeable = rows[placeable]

    frame = table.frame
    if test_table:
        check_test_target(table, test_table, task, data)
        frame = stacked(table, test_table)
        has_target = test_table.frame[data.target].notna().to_numpy()
        placeable = np.append(placeable, len(table.frame) + np.flatnonzero(has_target))
        untargeted += int((~has_target).sum())
    if untargeted:
        text = untargeted_text(untargeted, data.target)
        notes.add("missing_target", "warning" if untargeted > 0.1 * len(frame) else "note", text, [data.target])
    if test_table or len(placeable) < len(rows):
        task = target.with_target(frame, table, data, kind, placeable)
    task = sampling.as_cases(task, data, len(table.frame), notes)
    task = target.with_positive_class(task, data, notes)
    study = replace(
        study, data=replace(study.data, positive=None if task.positive is None else task.classes[task.positive])
    )
    return study, task, nominees


def _check_enough_left(task: Task, rows: Indices, study: Study) -> None:
    if len(rows) < FEWEST_ROWS_WITH_WRITTEN_SPLITTER or not task.target.varies(task.y[rows]):
        raise InputError(
            message(
                "Once rows are set aside, {rows:,} are left, too few or too alike to learn “{target}” from. "
                "Use a smaller test set, or fill in the groups and times.",
                rows=len(rows),
                target=study.data.target,
            )
        )
