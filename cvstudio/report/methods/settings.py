"""The table of the models' settings, by the names that their libraries use."""

from collections.abc import Iterator, Mapping

from cvstudio.analysis.results import ModelResult, Results
from cvstudio.catalog.entry import AUTO
from cvstudio.catalog.searches import ROWS_RESOURCE
from cvstudio.i18n import _
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.sentences.phrases import value_text
from cvstudio.study import Param, Range


def settings_grids(results: Results) -> list[Grid]:
    """One, or none if every model has its defaults."""
    cells: list[list[Cell]] = [
        [name, said] for model in results.models for name, said in _lines(results, model) if said
    ]
    grid = Grid(
        [_("Model"), _("Settings")],
        cells,
        _("Settings of the models"),
        _("Their other settings were the defaults, as in the exported script."),
        key="settings",
    )
    return [grid] if cells else []


def _lines(results: Results, model: ModelResult) -> Iterator[tuple[str, str]]:
    learner, search = results.learner(model), model.model.search
    if learner.entry.is_competitor:
        return
    members = learner.entry.members(learner.params, results.plan.task.kind).values()
    own = {
        name: value
        for name, value in model.model.params.items()
        if value != AUTO and not (members and ("." in name or name == "members"))
    }
    yield model.name, _written(own)
    for member in members:
        set_ones = {name: value for name, value in member.params.items() if value != AUTO}
        yield _("{model}: {setting}", model=model.name, setting=_(member.label)), _written(set_ones)
    if search is None:
        return
    tried = [f"{name} {_values(values)}" for name, values in (search.space or {}).items()]
    if search.resource not in (None, ROWS_RESOURCE):
        tried.append(_("The resource was {name}, up to {most:,}.", name=search.resource, most=search.max_resources))
    yield _("{setting}, values tried", setting=model.name), _("; ").join(tried)
    if search.splitter:
        yield (
            _("{model}: {setting}", model=model.name, setting=_("Inner splits")),
            _written(search.splitter.written()),
        )
    yield _("{model}, values chosen", model=model.name), _written((model.search and model.search.best) or {})


def _written(settings: Mapping[str, Param]) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in settings.items())


def _values(values: list[Param] | Range) -> str:
    if not isinstance(values, Range):
        return "{" + ", ".join(map(value_text, values)) + "}"
    low, high = map(value_text, next(iter(values.written().values())))
    if values.log_uniform:
        return _("(log-uniform from {low} to {high})", low=low, high=high)
    return _("(uniform from {low} to {high})", low=low, high=high)
