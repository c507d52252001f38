"""A plan's settings as the window names them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from cvstudio.catalog.entry import Entry, Parameter
from cvstudio.catalog.models import MODELS
from cvstudio.catalog.preparation import PREPARATION
from cvstudio.catalog.searches import SEARCHES
from cvstudio.catalog.splitters import SPLITTERS
from cvstudio.i18n import N_, _, listing
from cvstudio.planning.models.spaces import searchable
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.structure import related_sentence
from cvstudio.report.sentences.cut_off import cut_off_sentence
from cvstudio.report.sentences.phrases import value_text
from cvstudio.study import Model, Param, Range, Splitter, TaskKind

Lines = Iterator[tuple[str, str]]

_DATA_SETTINGS = {
    "target": N_("Predict"),
    "positive": N_("Looking for"),
    "duration": N_("Duration"),
    "start": N_("Counted from"),
    "horizon": N_("Horizon"),
    "horizons": N_("All horizons"),
    "time_unit": N_("Unit"),
    "competing": N_("Competing"),
    "competing_columns": N_("Other event"),
    "entry": N_("Entry"),
    "visit": N_("Visit"),
    "landmark": N_("Landmark"),
    "endpoint": N_("Endpoint"),
    "group": N_("Keep together"),
    "time": N_("Time order"),
    "file_order": N_("The file is in order of time"),
    "together": N_("Kept together when equal in"),
    "place": N_("Kept together when near in"),
    "keep_copies_together": N_("Keep copied rows together"),
}


def settings_in_words(plan: Plan) -> dict[str, str]:
    study, task = plan.study, plan.task
    lines = [
        (_("File"), plan.table.name),
        (_("Rows used"), f"{len(task.y):,}"),
        (_("Predict as"), _(task.target.label)),
        *((_(label), _data_value(getattr(study.data, name))) for name, label in _DATA_SETTINGS.items()),
        (_("Related rows"), str(related_sentence(study.data.related)) if study.data.related else _("no")),
        (_("Columns that were left out"), listing(plan.left_out) or _("none")),
        (_("Cut-off"), cut_off_sentence(task)),
        (_("Validation"), _splitter(plan.splitter, task.kind)),
        (_("Final test"), _test_set(plan)),
        (_("Seed"), str(study.seed)),
        (_("Rank by"), _(plan.metric.label)),
        *_named(PREPARATION, msgspec.structs.asdict(study.prepare)),
    ]
    for label, model in zip(plan.model_labels, plan.models, strict=True):
        lines.append((str(label), _("in the study")))
        lines += [(_("{model}: {setting}", model=label, setting=name), text) for name, text in _model(model, task.kind)]
    return dict(lines)


def setting_of(plan: Plan, model: Model, name: str) -> Parameter | None:
    """None for one that only the model's library knows."""
    return _parameters(model, plan.task.kind).get(name)


def setting_label(plan: Plan, model: Model, name: str) -> str:
    return _(parameter.label) if (parameter := setting_of(plan, model, name)) else name


def setting_text(plan: Plan, model: Model, name: str, value: Param) -> str:
    return value_text(value) if isinstance(value, list) else _value(value, setting_of(plan, model, name))


def settings_phrase(plan: Plan, model: Model, settings: Mapping[str, Param]) -> str:
    return _("; ").join(
        f"{setting_label(plan, model, name)} = {setting_text(plan, model, name, value)}"
        for name, value in settings.items()
    )


def _parameters(model: Model, task: TaskKind) -> dict[str, Parameter]:
    return MODELS[model.kind].parameters_for(task) | searchable(model.kind, task)


def _data_value(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    return _value(False if value in (None, "", []) else value)


def _value(value: Any, parameter: Parameter | None = None) -> str:
    if isinstance(value, Range):
        low, high = next(iter(value.written().values()))
        return _("{low} to {high}", low=value_text(low), high=value_text(high))
    if isinstance(value, list):
        return listing((_value(one, parameter) for one in value), most=12)
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if value is None:
        return _("none")
    return _(parameter.choices[value]) if parameter and value in parameter.choices else value_text(value)


def _named(parameters: Mapping[str, Parameter], values: Mapping[str, Any]) -> Lines:
    for name, value in values.items():
        parameter = parameters.get(name)
        yield _(parameter.label) if parameter else name, _value(value, parameter)


def _with_settings(entry: Entry, task: TaskKind, written: Mapping[str, Any]) -> str:
    parameters = entry.parameters_for(task)
    named = _named(parameters, {name: value for name, value in written.items() if name in parameters})
    settings = _("; ").join(_("{setting}: {value}", setting=name, value=value) for name, value in named)
    return _("{model} ({settings})", model=_(entry.label), settings=settings) if settings else _(entry.label)


def _splitter(splitter: Splitter, task: TaskKind) -> str:
    return _with_settings(SPLITTERS[str(splitter.kind)], task, splitter.written())


def _test_set(plan: Plan) -> str:
    files = plan.study.test_set.external if plan.study.test_set else []
    if files:
        return listing(Path(one.file).name for one in files)
    return _("{rows:,} rows", rows=len(plan.test)) if len(plan.test) else _("none")


def _model(model: Model, task: TaskKind) -> Lines:
    parameters = _parameters(model, task)
    yield from _named(parameters, model.params)
    if model.columns is not None:
        yield _("Columns"), listing(model.columns)
    if model.without:
        yield _("Left out"), listing(model.without)
    if search := model.search:
        yield _("Search"), _with_settings(SEARCHES[str(search.kind)], task, search.written())
        yield _("Inner splits"), _splitter(search.splitter, task) if search.splitter else _("not nested")
        for name, values in _named(parameters, search.space or {}):
            yield _("{setting}, values tried", setting=name), values
