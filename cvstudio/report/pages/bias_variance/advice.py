"""A model's diagnosis in words, the remedies that fit it, and what came of those that were tried."""

from cvstudio.analysis.diagnosis import diagnose
from cvstudio.analysis.diagnosis.remedies import Attempt, attempts, in_study, mend_for, remedies
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.analysis.uncertainty.comparison import SIGNIFICANCE
from cvstudio.i18n import N_, _
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.sentences.phrases import sentences, with_interval
from cvstudio.report.sentences.settings import settings_phrase

_HEADLINES = {
    "high_bias": N_("{model} underfits (high bias)"),
    "high_variance": N_("{model} overfits (high variance)"),
    "both": N_("{model} both underfits and overfits"),
    "good_fit": N_("{model} is a good fit"),
}
_NAMES = {
    "high_bias": N_("High bias"),
    "high_variance": N_("High variance"),
    "both": N_("High bias and high variance"),
    "good_fit": N_("Good fit"),
}
_FAULTS = {"high_bias": ["bias"], "high_variance": ["variance"], "both": ["bias", "variance"], "good_fit": []}
_CURES = {
    "bias": (
        N_("Remedies for bias"),
        N_(
            "Use a more flexible model, less regularisation or boosting, or add columns that say more about the target."
        ),
    ),
    "variance": (
        N_("Remedies for variance"),
        N_("Collect more rows, use fewer columns, regularise more, or average many models (bagging)."),
    ),
}


def advice_blocks(results: Results, model: ModelResult) -> list[Block]:
    found, plan = diagnose(results, model), results.plan
    if found is None:
        text = _(
            "A diagnosis needs the baseline's score, and a metric that a useless model cannot win, such as balanced "
            "accuracy or the root mean squared error. Let the run finish, or add such a metric."
        )
        return [Text(text, _("No diagnosis yet"))]
    is_drift = plan.task.policy == "time" and "variance" in _FAULTS[found.kind]
    drift = _("In time order, such a gap can also mean that the pattern changes over time.") if is_drift else ""
    headline = N_("{model} leaves much unexplained (high bias)") if found.may_be_noise else _HEADLINES[found.kind]
    blocks: list[Block] = [Text(sentences(str(found.evidence), drift), _(headline, model=model.name), prominent=True)]
    faults, untried = _FAULTS[found.kind], [one for one in remedies(results, model) if not in_study(plan, one)]
    for fault in faults if not model.is_baseline else ():
        title, text = _CURES[fault]
        blocks.append(Text(_(text), _(title), actions=[mend_for(plan, one) for one in untried if one.cures == fault]))
    tried = [one for one in attempts(results, model) if one.remedy.cures in faults or not one.remedy.any_settings]
    # A remedy that worked may now be the best model, and so the one that the page opens on.
    for other in results.ranked:
        tried += [one for one in attempts(results, other) if one.tried is model and not one.remedy.any_settings]
    return [*blocks, _attempts_grid(results, tried)] if tried else blocks


def _attempts_grid(results: Results, tried: list[Attempt]) -> Grid:
    headers = [_("Remedy"), _("Compared with"), _("Change (95% interval)"), _("Did it help?")]
    caption = _("The change is in {metric}, on the same splits.", metric=_(results.plan.metric.sentence))
    return Grid(headers, [_attempt_line(results.plan, one) for one in tried], _("Remedies tried"), caption)


def _attempt_line(plan: Plan, attempt: Attempt) -> list[Cell]:
    name, compared = attempt.tried.name, attempt.comparison
    own = attempt.original.model.params
    changed = {key: value for key, value in attempt.remedy.model.params.items() if own.get(key) != value}
    if changed and not attempt.remedy.any_settings:
        name = _("{model} ({settings})", model=name, settings=settings_phrase(plan, attempt.tried.model, changed))
    if compared is None:
        return [name, attempt.original.name, None, sentences(_("It has no score."), str(attempt.tried.error or ""))]
    is_ahead = compared.a == attempt.tried.id
    ends = [compared.difference, compared.low, compared.high]
    if not is_ahead:
        ends = [None if value is None else -value for value in (compared.difference, compared.high, compared.low)]
    if compared.distinct:
        answer = _("Yes, clearly") if is_ahead else _("No, it is clearly worse")
    elif compared.p is not None and compared.p < SIGNIFICANCE:
        answer = _("Probably") if is_ahead else _("No, it is probably worse")
    else:
        answer = _("Perhaps, but it could be chance") if is_ahead and compared.difference else _("No sign that it did")
    return [name, attempt.original.name, with_interval(ends[0], ends[1], ends[2]), answer]


def diagnoses_grid(results: Results) -> list[Block]:
    lines: list[list[Cell]] = []
    for model in results.ranked:
        score, found = model.scores[results.plan.metric.key], diagnose(results, model)
        if found and not model.is_baseline:
            lines.append([model.name, score.train, score.estimate, _(_NAMES[found.kind])])
    caption = _(
        "Scores are {metric}. A diagnosis is a rule of thumb, judged from the baseline, the other models and any "
        "curves that have been computed.",
        metric=_(results.plan.metric.sentence),
    )
    headers = [_("Model"), _("Training"), _("Validation"), _("Diagnosis")]
    return [Grid(headers, lines, _("Diagnosis of each model"), caption)] if len(lines) > 1 else []
