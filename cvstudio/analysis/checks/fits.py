"""Checks on fits that failed or stopped early, and on scores that some splits could not give."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cvstudio.analysis.results import ModelResult, Results
from cvstudio.catalog.models import is_baseline
from cvstudio.data.task import Indices
from cvstudio.errors import Mend
from cvstudio.findings import Finding, Severity
from cvstudio.i18n import Message, message, plural_message, quoted
from cvstudio.planning.notes import RECOMMENDED_METHOD, RECOMMENDED_METRICS
from cvstudio.planning.plan import Plan

_MOST_CAUSES = 3


def _recommended_method(plan: Plan) -> Mend | None:
    return RECOMMENDED_METHOD if plan.written.splitter else None


def failed_fits(results: Results) -> Iterator[Finding]:
    plan = results.plan
    by_cause: dict[str, list[ModelResult]] = defaultdict(list)
    for model in results.models:
        if model.error:
            by_cause[str(model.error)].append(model)
    broken = {model.place for model in results.models if model.error}
    none_left = all(place in broken or is_baseline(model) for place, model in enumerate(plan.models))
    for models in list(by_cause.values())[:_MOST_CAUSES]:
        failed = max(sum(one is None for one in model.predictions) for model in models)
        names, places = [model.label for model in models], {model.place for model in models}
        if failed:
            text = plural_message(
                "{models} has no score, because it failed in {failed:,} of the {splits:,} splits. {cause}",
                "{models} have no score, because they failed in up to {failed:,} of the {splits:,} splits. {cause}",
                len(models),
                models=names,
                failed=failed,
                splits=len(plan.splits),
                cause=models[0].error,
            )
        else:
            text = message("{models} could not be fitted on all the rows. {cause}", models=names, cause=models[0].error)
        kept = [
            model.written() for place, model in enumerate(plan.models) if place not in places and not is_baseline(model)
        ]
        label = plural_message("Leave it out", "Leave them out", len(models))
        mend = Mend(label, {"models": kept}) if kept and not none_left else _recommended_method(plan)
        yield Finding("failed_fits", "error" if none_left else "warning", text, mend=mend)


def failed_candidates(results: Results) -> Iterator[Finding]:
    searches = {model.id: model.search.candidates for model in results.models if model.search and not model.error}
    failed = [(name, one.error) for name, candidates in searches.items() for one in candidates if one.error]
    if failed:
        text = plural_message(
            "{count:,} candidate in the search of {models} failed and could not be chosen. {cause}",
            "{count:,} candidates in the search of {models} failed and could not be chosen. {cause}",
            len(failed),
            models=[results.model(model_id).label for model_id in dict(failed)],
            cause=failed[0][1],
        )
        yield Finding("failed_candidates", "note", text)


def unconverged(results: Results) -> Iterator[Finding]:
    plan, models = results.plan, [model for model in results.models if model.unconverged]
    if not models:
        return
    text = message(
        "Training stopped before it had converged for {models}, in {fits:,} of {total:,} fits. "
        "Scaled columns or more iterations may give other scores.",
        models=[model.label for model in models],
        fits=sum(model.unconverged for model in models),
        total=len(models) * len(plan.splits),
    )
    limited = {model.place for model in models if "max_iter" in model.model.params}
    mend = None
    if plan.study.prepare.scale == "none":
        mend = Mend(message("Scale the columns"), {"prepare": {"scale": None}})
    elif limited:
        written = [model.written() for model in plan.models]
        for place in limited:
            del written[place]["params"]["max_iter"]
        mend = Mend(message("Allow more iterations"), {"models": written})
    yield Finding("not_converged", "warning", text, mend=mend)


def absent_classes(results: Results) -> Iterator[Finding]:
    plan, task = results.plan, results.plan.task
    if not task.target.has_classes:
        return

    def counts(rows: Indices) -> Indices:
        return np.bincount(task.y[rows], minlength=len(task.classes))

    present = counts(plan.development)
    trains = (split.train for split in plan.splits)
    trained = [counts(rows.pool) if rows.without is None else present - counts(rows.without) for rows in trains]
    absent = (np.array(trained) == 0) & (present > 0)
    if absent.any():
        labels = np.flatnonzero(absent.any(axis=0))
        text = plural_message(
            "In {splits:,} of the {total:,} splits, the training rows lack the class {classes}, "
            "so no model could predict it there.",
            "In {splits:,} of the {total:,} splits, the training rows lack one of the classes {classes}, "
            "so no model could predict it there.",
            len(labels),
            classes=quoted(task.classes[label] for label in labels),
            splits=absent.any(axis=1).sum(),
            total=len(plan.splits),
        )
        mend = _recommended_method(plan) if present[labels].max() > 1 else None
        yield Finding("class_absent_from_training", "warning", text, (plan.study.data.target,), mend)


def undefined_scores(results: Results) -> Iterator[Finding]:
    """The baseline is left out: that it never predicts a class, and so has no precision, is no news."""
    plan = results.plan
    models = [model for model in results.models if not model.error and not model.is_baseline]
    kinds: dict[str, list[Message]] = defaultdict(list)
    for metric in plan.metrics:
        counts: dict[str, int] = {}
        for score in (model.scores[metric.key] for model in models):
            if undefined := score.folds.count(None):
                kind = "none" if score.estimate is None else "pooled" if score.lacks_split_scores else "skipped"
                counts[kind] = max(undefined, counts.get(kind, 0))
        for kind, count in counts.items():
            name = Message(metric.sentence)
            counted = message("{metric} ({count:,} of {total:,})", metric=name, count=count, total=len(plan.splits))
            kinds[kind].append(name if kind == "none" else counted)
    if kinds["none"]:
        text = message(
            "These scores are undefined for at least one model, as when a class is never predicted "
            "or a true value is 0: {metrics}.",
            metrics=kinds["none"],
        )
        unranked = any(model.scores[plan.metric.key].estimate is None for model in models)
        mend = RECOMMENDED_METRICS if plan.written.metrics else None
        yield Finding("undefined_scores", "warning" if unranked else "note", text, mend=mend if unranked else None)
    if kinds["skipped"]:
        text = message(
            "Some splits lack a class and cannot give these scores, which are means over the other splits: {metrics}.",
            metrics=kinds["skipped"],
        )
        yield Finding("undefined_in_some_splits", "note", text, mend=_recommended_method(plan))
    if kinds["pooled"]:
        text = message(
            "Some splits cannot give these scores, so they were computed from all the predictions together "
            "where that happened: {metrics}.",
            metrics=kinds["pooled"],
        )
        yield Finding("pooled_scores", "note", text)
    rankings = [one for one in plan.metrics if one.needs == "ranking"]
    if pooled := [metric for metric in rankings if any(model.scores[metric.key].pooled for model in models)]:
        text = message(
            "The {metric} of all the predictions together tends to be too low, because each split's model "
            "has its own scale. Stratified k-fold avoids that.",
            metric=Message(pooled[0].sentence),
        )
        severity: Severity = "warning" if pooled[0] is plan.metric else "note"
        yield Finding("pooled_roc_auc", severity, text, mend=_recommended_method(plan))
