"""Which rows of each file were left out and why, and the flow chart that shows it."""

from typing import NamedTuple

import numpy as np

from cvstudio.analysis.results import Results
from cvstudio.data.joined import files_of
from cvstudio.data.reading.edits import condition_text
from cvstudio.data.table import Table
from cvstudio.data.task import Indices
from cvstudio.i18n import N_, _, ngettext
from cvstudio.naming import column_label
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.cohorts import cohorts_of
from cvstudio.report.blocks.chart import Axis, Chart, Flow
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.sentences.follow_up import headed_ends
from cvstudio.targets.survival import as_follow_up

_MOST_CLASSES = 6
_NOT_FOLLOWED = {
    N_("Another endpoint"): ["other_endpoint"],
    N_("No follow-up time, or a negative one"): ["missing_time", "negative_time", "never_at_risk"],
    N_("Ended by the landmark"): ["ended_by_landmark"],
    N_("Not yet known at the landmark"): ["after_landmark"],
    N_("Another visit of the same subject"): ["other_visit"],
}


class Exclusion(NamedTuple):
    why: str
    numbers: Indices  # from 1, below the file's header


class Source(NamedTuple):
    """One file. Each row that was left out counts under the first reason that applies."""

    name: str
    exclusions: list[Exclusion]
    rows: Indices  # the task's

    @property
    def left_out(self) -> int:
        return sum(len(one.numbers) for one in self.exclusions)


def sources_of(plan: Plan) -> list[Source]:
    """The study's table, and then each external file."""
    numbers = plan.task.table_rows
    used = np.sort(np.concatenate([plan.development, plan.test]))
    own = used[numbers[used] < len(plan.table.frame)]
    sources = [Source(_("Development data"), _exclusions(plan, plan.table, numbers[own]), own)]
    for cohort, table in zip(cohorts_of(plan), files_of(plan.test_table), strict=False):
        start = cohort.file_rows.start if cohort.file_rows else 0
        sources.append(Source(cohort.name, _exclusions(plan, table, numbers[cohort.rows] - start), cohort.rows))
    return sources


def _exclusions(plan: Plan, table: Table, used: Indices) -> list[Exclusion]:
    frame, data, numbers = table.frame, plan.study.data, table.unedited_rows + 1
    left = np.flatnonzero(~np.isin(np.arange(len(frame)), used))
    found = []
    if table.recipe and (gone := table.recipe.edited_out):
        conditions = _(", or ").join(str(condition_text(one)) for one in data.edits.leave_out)
        found.append(Exclusion(_("Where {conditions}", conditions=conditions), np.array(gone) + 1))

    def take(why: str, applies: np.ndarray) -> None:
        nonlocal left
        if applies.any():
            found.append(Exclusion(why, numbers[left[applies]]))
            left = left[~applies]

    for column in (name for name in (data.target, data.group, data.time) if name in frame):
        take(_("No value for “{column}”", column=column), frame[column].isna().to_numpy()[left])
    for column in (name for name in (data.count, data.weight) if name in frame):
        take(_("No value or 0 for “{column}”", column=column), ~(frame[column] > 0).to_numpy()[left])
    if plan.task.target.is_censored:
        reasons = as_follow_up(plan.task.target).recording(data).outcomes_and_reasons(frame)[1]
        for why, keys in _NOT_FOLLOWED.items():
            take(_(why), np.any([reasons.get(key, np.zeros(len(frame), bool))[left] for key in keys], axis=0))
    if table is plan.table and any(finding.code == "synthetic_rows" for finding in plan.findings):
        take(_("Made up between other rows"), ~np.isin(left, plan.task.table_rows))
    take(_("Set aside for another reason; see the findings"), np.ones(len(left), bool))
    return found


def flow_chart(results: Results) -> Chart:
    plan, (own, *external) = results.plan, sources_of(results.plan)

    def box(name: str, rows: Indices, is_open: bool) -> list[str]:
        return [name, _size(len(rows)), *(_outcomes(plan, rows) if is_open else ())]

    def flow(source: Source, title: str, used: list[str], *parts: list[str]) -> Flow:
        reasons = [f"{one.why} ({_size(len(one.numbers))})" for one in source.exclusions]
        left_out = [_("Left out ({size}):", size=_size(source.left_out)), *reasons] if reasons else []
        left_out = [_("Left out:"), *reasons] if len(reasons) == 1 else left_out
        return Flow([title, _size(len(source.rows) + source.left_out)], left_out, used, parts)

    development, is_open = box(_("Development and internal validation"), plan.development, True), bool(results.test)
    if len(plan.test) and not external:
        test = box(_("Test set"), plan.test, is_open)
        flows = [flow(own, _("Rows in the table"), box(_("Analysed"), own.rows, False), development, test)]
    else:
        flows = [flow(own, own.name if external else _("Rows in the table"), development)]
        flows += [flow(one, one.name, box(_("External validation"), one.rows, is_open)) for one in external]
    lines: list[list[Cell]] = [
        [source.name, *line]
        for source in (own, *external)
        for line in (*((one.why, len(one.numbers)) for one in source.exclusions), (_("Analysed"), len(source.rows)))
    ]
    has_any = any(source.exclusions for source in (own, *external))
    caption = (
        _("A row that was left out counts under the first reason that applies.")
        if has_any
        else _("No row was left out.")
    )
    table = Grid([_("Data"), _("Why"), _("Rows")], lines)
    return Chart("flow", _("Flow of rows through the study"), caption, Axis(), Axis(), flows, table, height=240)


def _size(count: int) -> str:
    return f"n\u00a0=\u00a0{count:,}"


def _outcomes(plan: Plan, rows: Indices) -> list[str]:
    task, counts = plan.task, plan.task.stratum_counts(rows)
    if task.target.is_censored:
        others = (f"{name} ({_size(ended[rows].sum())})" for name, ended in headed_ends(plan))
        return [ngettext("{count:,} event", "{count:,} events", int(counts[1])), *others]
    if len(counts) > _MOST_CLASSES:
        return []
    classes = zip(task.target.stratum_names, counts.tolist(), strict=True)
    return [f"{column_label(plan.study.data.target)} = {name} ({_size(count)})" for name, count in classes]
