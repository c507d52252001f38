"""What a plan's score rests on and what it is a score for, which only the user can confirm."""

import dataclasses
from functools import partial

from msgspec.structs import replace

from cvstudio.catalog.branches import wavelength_places
from cvstudio.catalog.metrics import METRICS, Metric
from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task
from cvstudio.planning.detect.nominees import Nominee
from cvstudio.planning.probes.columns import count_carrying, leading_columns
from cvstudio.planning.probes.quick import Probe, Trial
from cvstudio.planning.rows.uses import is_chosen, uses_of
from cvstudio.questions import Basis, Leading
from cvstudio.study import Study


def basis_of(
    table: Table, task: Task, rows: Indices, written: Study, study: Study, nominees: list[Nominee], ranking: Metric
) -> Basis:
    """Measured on the development `rows` alone. `study` has its features and its design."""
    data, inputs = study.data, [one.column for one in task.inputs]
    spectrum = {inputs[place] for place in wavelength_places(study.prepare, inputs)}
    target, y = task.target.for_probes(task.y)
    probed, columns, metric = dataclasses.replace(task, target=target, y=y), data.features or [], ranking
    if task.target.is_censored:
        metric = METRICS["concordance"]
        # A file that is sorted by follow-up time has its events in runs.
        nominees = [one for one in nominees if one.setting != "file_order"]
    score_of = partial(Trial.score_for, task=task, metric=metric)
    probe = Probe.sampling(probed, rows, columns, table)
    whole, without = probe.trial(), leading_columns(probe, spectrum)
    score, uses = score_of(whole), uses_of(table, probed, rows, written, data, nominees, score_of)
    basis = Basis(
        metric=metric.key,
        score=score,
        relies_on=tuple(Leading(name, score_of(trial)) for name, trial in without.items()),
        carrying=count_carrying(whole, [*without.values()], len(columns)),
        is_confirmed=False,
        uses=tuple(replace(use, score=score) if use.assumed else use for use in uses),
        is_use_chosen=is_chosen(written, uses),
    )
    return replace(basis, is_confirmed=all(one.column in written.data.keep for one in basis.leading))
