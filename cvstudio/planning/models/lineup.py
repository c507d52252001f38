"""The study's metrics, preparation and models: as written, or as recommended."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from cvstudio.catalog.entry import NONE, look_up
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.metrics import METRICS
from cvstudio.catalog.models import BASELINE, MODELS, is_baseline
from cvstudio.catalog.models.entry import Context
from cvstudio.catalog.models.naming import model_labels, namesake_numbers, spellings
from cvstudio.data.task import Indices, Task
from cvstudio.errors import InputError, Mend
from cvstudio.i18n import Message, message
from cvstudio.planning.models.naive_forecast import why_not_without_history, with_naive_forecast
from cvstudio.planning.models.recommended import recommended_models, unwritten_settings
from cvstudio.planning.models.spaces import check_setting, completed_search
from cvstudio.planning.notes import RECOMMENDED_METRICS, Notes
from cvstudio.planning.splitting.policy import INNER_FOLDS, inner_splits, suitable_kfold
from cvstudio.planning.splitting.splits import Split
from cvstudio.planning.splitting.validation import completed_splitter
from cvstudio.study import SEARCH_PREFIX, Analyses, Analysis, Model, Param, Prepare, Search, Study

MAX_PREPARED_CELLS = 1_000_000_000
_ROOMY_CELLS = 60_000_000
_FEWEST_TO_STOP_ON = 20  # rows of a class, so that any training set of an inner split still has two


def completed_metrics(task: Task, study: Study, rows: Indices, splits: Sequence[Split], notes: Notes) -> list[str]:
    for key in study.metrics or ():
        if look_up(METRICS, key, task.kind).two_classes_only and task.target.class_count != 2:
            raise InputError(
                message(
                    "“{metric}” needs exactly two classes, but there are {classes}. Use a macro or weighted metric.",
                    metric=key,
                    classes=task.target.class_count,
                ),
                RECOMMENDED_METRICS,
            )
    if study.metrics:
        return list(dict.fromkeys(study.metrics))
    validation_sets = (task.y[split.validation.indices] for split in splits)
    metrics, notes.reasons["metric"] = task.target.default_metrics(task.y[rows], validation_sets)
    metrics += ["rpd"] if study.prepare.wavelengths and task.target.is_amount else []
    if all(MODELS[one.kind].gives_probabilities(one.params) for one in study.models or () if one.kind in MODELS):
        return metrics
    # Making probabilities for the others would take several more fits of each.
    return [key for key in metrics if METRICS[key].needs != "probabilities"]


def completed_prepare(task: Task, prepare: Prepare) -> Prepare:
    if prepare.balance and not task.target.has_classes:
        text = message("Only classes can be balanced, and this target has none.")
        raise InputError(text, Mend(message("Do not balance"), {"prepare": {"balance": None}}))
    if prepare.balance and (task.weights is not None or task.target.population_shares):
        text = message("Balancing the classes would undo the sampling weights or the true prevalence.")
        raise InputError(text, Mend(message("Do not balance"), {"prepare": {"balance": None}}))
    if prepare.max_levels is None:
        options = [replace(prepare, max_levels=most) for most in (64, 32, 16, 8)]
        roomy = (option for option in options if task.prepared_width(option) * len(task.y) <= _ROOMY_CELLS)
        prepare = next(roomy, options[-1])
    if task.prepared_width(prepare) * len(task.y) > MAX_PREPARED_CELLS:
        raise InputError(
            message(
                "{rows:,} rows by {columns:,} prepared columns is past the limit of {most:,} cells. "
                "Use fewer columns or fewer levels.",
                rows=len(task.y),
                columns=task.prepared_width(prepare),
                most=MAX_PREPARED_CELLS,
            )
        )
    return prepare


def why_unsuitable(model: Model, task: Task) -> Message | None:
    entry = MODELS[model.kind]
    if reason := why_not_without_history(model, task):
        return reason
    if entry.why_not_in_time and task.policy == "time":
        return Message(entry.why_not_in_time)
    if task.weights is not None and not entry.takes_weights(model.params, task.kind):
        return message("It cannot take sampling weights. Choose another model.")
    if task.target.population_shares and not entry.is_competitor:
        searched = (model.search and model.search.space) or {}
        is_balanced = model.params.get("class_weight", NONE) != NONE or "class_weight" in searched
        if is_balanced or not entry.gives_probabilities(model.params):
            return message("A true prevalence can only correct a model with probabilities and equal class weights.")
    return None


def _recommended(task: Task, prepare: Prepare, rows: int, notes: Notes) -> list[Model]:
    notes.reasons["search"] = message("The models and their settings suit the table's size and shape.")
    return recommended_models(task, prepare, rows)


def completed_models(task: Task, splits: Sequence[Split], study: Study, notes: Notes) -> list[Model]:
    """`study` has its completed preparation. The baseline comes last."""
    smallest = min((split.train for split in splits), key=len).indices
    models = _recommended(task, study.prepare, len(smallest), notes) if study.models is None else study.models
    models = with_naive_forecast(models, task, smallest)
    if all(model.kind != BASELINE for model in models):
        models = [*models, Model(BASELINE)]
    completed: list[Model] = []
    for model in models:
        look_up(MODELS, model.kind, task.kind)
    for model, label in zip(models, model_labels(models), strict=True):
        try:
            _check(model, task)
            model = replace(model, search=_search(model, task, smallest, splits, study))
            unwritten = unwritten_settings(model, task, study.prepare, len(smallest))
            needed = {
                **unwritten,
                **_for_rare_class(model, task),
                **model.params,
                **_for_shortcut(model, task, study.prepare),
            }
            completed.append(replace(model, params=needed))
        except InputError as error:
            raise InputError(message("{model}: {problem}", model=label, problem=error.message)) from error
    return completed


def _for_rare_class(model: Model, task: Task) -> Mapping[str, Param]:
    """On many rows, a model may stop early on a stratified sample of its own, which fails for a class of one row."""
    rounds = MODELS[model.kind].rounds
    if not rounds or not rounds.stops_from or not task.target.has_classes or len(task.y) <= rounds.stops_from:
        return {}
    return rounds.unstopped if task.stratum_counts(np.arange(len(task.y))).min() < _FEWEST_TO_STOP_ON else {}


def _for_shortcut(model: Model, task: Task, prepare: Prepare) -> Mapping[str, Param]:
    """What a search's shortcut needs is written into the study, so that the report and the script show what ran."""
    shortcut, space = MODELS[model.kind].shortcut, model.search and model.search.space
    if not shortcut or not space or not set(space) & set(shortcut.varies) or prepare.scale == NONE:
        return {}
    return shortcut.needs({**model.params, **space}, task.prepared_width(prepare), task.target.class_count)


def is_analysed(model: Model, number: int, analysis: Analysis) -> bool:
    """`number` tells the model from its namesakes. It may be asked for by its kind, or by its name in any language."""
    if analysis.models is None:
        return not is_baseline(model)
    return bool({model.kind, *spellings(model, number)} & set(analysis.models))


def check_analysed_models(study: Study) -> None:
    models = study.models or []
    for analysis, settings in (study.analyses or Analyses()).wanted.items():
        for name in settings.models or ():
            if not any(map(partial(is_analysed, analysis=Analysis([name])), models, namesake_numbers(models))):
                text = message(
                    "“{analysis}” asks for the model “{name}”, but the models are {models}. Correct the name.",
                    analysis=analysis,
                    name=name,
                    models=model_labels(models),
                )
                raise InputError(text, Mend(message("Analyse every model"), {"analyses": {analysis: {"models": None}}}))


def _check(model: Model, task: Task) -> None:
    if reason := why_unsuitable(model, task):
        raise InputError(reason)
    # Members first, as they decide which other settings there are.
    for name, value in sorted(model.params.items(), key=lambda pair: "." in pair[0]):
        check_setting(model.kind, task.kind, name, value, model.params)
    entry = MODELS[model.kind]
    if entry.tunes_itself(model.params) and not model.search:
        own = {name: value for name, value in model.params.items() if not name.startswith(SEARCH_PREFIX)}
        try:
            entry.library_call(own, Context.of(task.target, 0)).build()
        except TypeError as error:
            text = message("Some of its settings need a fixed penalty. Give the penalty a number, or remove them.")
            raise InputError(text) from error


def _search(model: Model, task: Task, smallest: Indices, splits: Sequence[Split], study: Study) -> Search | None:
    if model.search is None:
        return None
    search = completed_search(model.search, task, Learner.of(model, study), len(smallest))
    if not search.nested:
        return replace(search, splitter=None)
    if search.splitter:
        splitter = completed_splitter(search.splitter, task, smallest, study)
    else:
        spread = splits[:: max(1, len(splits) // 20)] if task.strata is not None else ()
        trains = [smallest, *(split.train.indices for split in spread)]
        options = [suitable_kfold(task, train, INNER_FOLDS, study.seed) for train in trains]
        splitter = min(options, key=lambda option: (str(option.kind).startswith("stratified"), option.n_splits))
    inner_splits(task, smallest, study.seed, splitter)
    return replace(search, splitter=splitter)
