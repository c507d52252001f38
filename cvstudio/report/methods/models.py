"""The sentences of the methods that say what the models were, and what each was given."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.validation.fits import needs_probabilities
from cvstudio.catalog.entry import AUTO, NONE
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.models.entry import SCALE_TARGET, ModelEntry
from cvstudio.catalog.own_columns import qualified
from cvstudio.catalog.preparation import PREPARATION
from cvstudio.i18n import N_, Message, _, listing
from cvstudio.report.methods.references import Citations
from cvstudio.study import Model, TaskKind


def lineup_sentences(results: Results) -> list[str]:
    kind = results.plan.task.kind
    learners = {model.name: results.learner(model) for model in results.models}
    phrases = [
        _phrase(results.learner(one).entry, _in_force(one, results.learner(one)), kind, one.model)
        for one in results.models
    ]
    said = [_("The models were {models}.", models=listing(phrases, most=100))]
    for name, learner in learners.items():
        if members := learner.entry.members(learner.params, kind).values():
            counts = Counter(_phrase(one.entry, one.params, kind) for one in members)
            parts = listing(
                (_("{model} in {count} variants", model=one, count=n) if n > 1 else one for one, n in counts.items()),
                most=100,
            )
            said.append(_("{model} was made of {members}.", model=name, members=parts))
    return said


def handling_sentences(results: Results, cite: Citations) -> list[str]:
    """What was done for some of the models only."""
    plan, kind = results.plan, results.plan.task.kind
    learners = {model.name: results.learner(model) for model in results.models}

    def about(sentence: str, applies: Callable[[Learner], bool]) -> str:
        names = [name for name, learner in learners.items() if applies(learner)]
        return _(sentence, models=listing(names, most=100)) if names else ""

    has_categories = len(plan.task.inputs) > plan.task.numeric_inputs
    weighted = [model.name for model in results.models if has_class_weights(results, model)]
    calibrates = plan.task.target.class_count > 0 and needs_probabilities(plan.task, plan.metrics)
    return [
        about(
            N_("{models} took categories as they were."),
            lambda one: has_categories and one.column_form == "raw" and not one.is_pooled,
        ),
        about(
            N_("{models} used the order of the classes, through the proportional-odds loss."),
            lambda one: plan.task.target.is_ordered and one.entry.uses_order,
        ),
        about(
            N_("{models} treated the classes as having no order."),
            lambda one: (
                plan.task.target.is_ordered
                and not (one.entry.uses_order or one.entry.is_baseline or one.entry.members(one.params, kind))
            ),
        ),
        about(
            N_("The target was standardised for {models}."),
            lambda one: plan.task.target.is_amount and _standardises(one),
        ),
        _balancing(results, cite),
        _("{models} gave more weight to the rarer classes.", models=listing(weighted, most=100)) if weighted else "",
        about(
            N_("The probabilities of {models} were calibrated on inner splits of the training rows."),
            lambda one: calibrates and not one.entry.gives_probabilities(one.params),
        ),
    ]


def _in_force(model: ModelResult, learner: Learner) -> Mapping[str, Any]:
    """What a nested search sets has no one value."""
    search = model.model.search
    return {**learner.params, **dict.fromkeys(search.space or () if search and search.nested else (), AUTO)}


def _phrase(entry: ModelEntry, in_force: Mapping[str, Any], kind: TaskKind, model: Model | None = None) -> str:
    name, penalty = Message(entry.sentence), entry.penalty(in_force, kind)
    name = qualified(name, model) if model and not entry.is_competitor else name
    return _("{model} ({settings})", model=name, settings=penalty) if penalty else str(name)


def has_class_weights(results: Results, model: ModelResult) -> bool:
    learner = results.learner(model)
    every = [
        learner.params,
        *(one.params for one in learner.entry.members(learner.params, results.plan.task.kind).values()),
    ]
    return any(params.get("class_weight", NONE) not in (NONE, None) for params in every)


def _standardises(learner: Learner) -> bool:
    return learner.entry.target_units == "standard" and bool(learner.params.get(SCALE_TARGET.name, True))


def _balancing(results: Results, cite: Citations) -> str:
    if not (how := results.plan.study.prepare.balance):
        return ""
    if how == "smote":
        return _("The classes were balanced by SMOTE {source}, within each training set only.", source=cite("smote"))
    return _(
        "The classes were balanced within each training set only: {method}.",
        method=_(PREPARATION["balance"].choices[how]),
    )
