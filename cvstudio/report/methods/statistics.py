"""The sentences of the methods on how the scores, their intervals, the comparisons and the headline were computed."""

import numpy as np

from cvstudio.analysis.results import Results
from cvstudio.analysis.uncertainty import optimism, replicates, tails
from cvstudio.analysis.uncertainty.comparison import MARGIN
from cvstudio.analysis.uncertainty.intervals import FORWARD_STRETCH, LONG_TAIL_STRETCH
from cvstudio.analysis.uncertainty.selection import best_baseline, choice_of
from cvstudio.catalog.metrics import Metric
from cvstudio.i18n import _, listing
from cvstudio.report.methods.references import Citations

_EARLIER_METHODS = "0.1."  # the versions whose stored figures these sentences do not describe


def scoring_sentences(results: Results, cite: Citations) -> list[str]:
    return [_("Models were ranked by {metric}.", metric=_(results.plan.metric.sentence)), *_scores(results, cite)]


def summary_sentences(results: Results) -> list[str]:
    """For the main text, of what `uncertainty_paragraphs` say in full."""
    if not results.ranked or results.versions["CV Studio"].startswith(_EARLIER_METHODS):
        return []
    said = [_("Scores have 95% confidence intervals (CI).")]
    if results.comparisons:
        said.append(_("In validation, models were compared by paired t tests, with Holm's adjustment."))
    return said


def uncertainty_paragraphs(results: Results, cite: Citations) -> list[list[str]]:
    version = results.versions["CV Studio"]
    if not results.ranked:
        return []
    if version.startswith(_EARLIER_METHODS):
        text = _(
            "The intervals, comparisons and correction for selection are those stored by CV Studio {version}, whose "
            "methods differ from the present ones. Run the study again to have them described here.",
            version=version,
        )
        return [[text]]
    return [part(results, cite) for part in (_errors, _ends, _comparisons, _winner)]


def _names(metrics: list[Metric]) -> str:
    return listing((_(metric.sentence) for metric in metrics), most=100)


def _pooled(results: Results) -> list[Metric]:
    return [
        one for one in results.plan.metrics if any(model.scores[one.key].lacks_split_scores for model in results.models)
    ]


def _is_pooled(results: Results, metric: Metric) -> bool:
    """Released versions averaged the splits' roots."""
    return len(results.plan.splits) > 1 and any(model.scores[metric.key].pooled for model in results.models)


def _scores(results: Results, cite: Citations) -> list[str]:
    plan, pooled, said = results.plan, _pooled(results), []
    by_design = [metric for metric in pooled if metric.share_of_variance and plan.task.policy != "rows"]
    if plan.splitter.method in ("632", "632+"):
        said.append(_("The bootstrap estimate follows Efron and Tibshirani {source}.", source=cite("632")))
    elif len(plan.splits) > 1 and len(pooled) < len(plan.metrics):
        said.append(_("Scores are means over the splits."))
    if roots := [one for one in plan.metrics if one.is_root and one not in pooled and _is_pooled(results, one)]:
        said.append(_("For {metrics}, the squared errors of all splits were pooled instead.", metrics=_names(roots)))
    if by_design:
        text = _(
            "As the splits hold different groups or periods, the pooled predictions and the variance of all validated "
            "rows were used for {metrics}.",
            metrics=_names(by_design),
        )
        said.append(text)
    if undefined := [metric for metric in pooled if metric not in by_design]:
        text = _(
            "Where single splits could not define a metric ({metrics}), it was computed from the pooled predictions.",
            metrics=_names(undefined),
        )
        said.append(text)
    return said


def _errors(results: Results, cite: Citations) -> list[str]:
    plan, said = results.plan, []
    if replicates.are_many(plan.splits):
        text = _(
            "Standard errors of means over splits are the corrected resampled ones {source}.", source=cite("corrected")
        )
        if not _pooled(results):
            return [text]
        said.append(text)
    scored = replicates.validation_predictions(plan, results.ranked[0])
    jackknife = replicates.Jackknife(plan.task, scored, plan.splits)
    values = {"count": int(np.max(jackknife.subsets)) + 1, "source": cite("jackknife")}
    if jackknife.in_time:
        units = _("{count} consecutive blocks of time", **values)
    elif plan.task.groups is not None:
        units = _("{count} random subsets of whole groups", **values)
    else:
        units = _("{count} random subsets of the rows", **values)
    if jackknife.is_large:
        text = _(
            "Standard errors of the pooled predictions come from the spread of the scores of {units}.", units=units
        )
    else:
        text = _(
            "Standard errors come from a jackknife of the pooled predictions {source}, which left out each of {units} "
            "in turn.",
            units=units,
            **values,
        )
    said.append(text)
    if quantiles := [metric for metric in plan.metrics if metric.is_quantile]:
        text = _(
            "For {metrics}, they come from the spread of the scores of up to {count} such subsets.",
            metrics=_names(quantiles),
            count=replicates.SUBSETS_OF_A_QUANTILE,
        )
        said.append(text)
    if jackknife.repeats > 1:
        text = _(
            "Subsets were drawn afresh for each repeat, and the variance was multiplied by {repeats:.3g}, so that each "
            "row counts once.",
            repeats=jackknife.repeats,
        )
        said.append(text)
    score, difference = jackknife.overlap
    if len(plan.splits) > 1:
        text = _(
            "Because training sets overlap, the variance of a score was multiplied by {score:g} and that of a "
            "difference by {difference:g}. These factors were set by simulation, and do not come from theory.",
            score=score,
            difference=difference,
        )
    else:
        text = _(
            "For the luck of training, the variance of a difference was multiplied by {difference:.3g}.",
            difference=difference,
        )
    return [*said, text, _("A difference from a baseline was treated as a score.")]


def _ends(results: Results, cite: Citations) -> list[str]:
    plan = results.plan
    shares, ratios = ([one for one in plan.metrics if one.shape == shape] for shape in ("share", "ratio"))
    said = [_("The 95% intervals use Student's t, with one degree of freedom fewer than there are subsets or splits.")]
    if any(metric.needs == "ranking" for metric in plan.metrics):
        said.append(
            _("In a jackknife of a ranking, Welch's degrees of freedom for the class sizes were used if fewer.")
        )
    if shares:
        text = _(
            "For {metrics}, they are Wilson's {source} at the effective sample size, and reach at least as far as a "
            "perfect score's would.",
            metrics=_names(shares),
            source=cite("wilson"),
        )
        said.append(text)
    if ratios:
        text = _(
            "For {metrics}, they are symmetric in the logarithm of the distance from a perfect score, and go round "
            "both the mean and the pooled score.",
            metrics=_names(ratios),
        )
        said.append(text)
    if any(metric.is_inverse_root for metric in ratios):
        said.append(_("For RPD, that distance is 1 − R²."))
    if shares_of_variance := [metric for metric in ratios if metric.share_of_variance]:
        text = _(
            "The lower end for {metrics} used the square root in place of the logarithm.",
            metrics=_names(shares_of_variance),
        )
        said.append(text)
        if plan.task.policy == "time" and len(plan.splits) > 1:
            text = _(
                "Its upper side was lengthened {stretch:g} times, as the final model has more rows to learn from. "
                "That factor was set by simulation.",
                stretch=FORWARD_STRETCH,
            )
            said.append(text)
    if plan.task.policy != "time":
        text = _(
            "The better end of each interval was moved by half the gap between the training and validation scores, "
            "times the share of rows held out, since the final model learns from more rows."
        )
        said.append(text)
    if any(metric.squares_errors for metric in plan.metrics) and tails.has_any_long_tail(results):
        text = _(
            "Where the target or the errors had a long tail and the rows were too few by Cochran's rule {source}, a "
            "squared error was given no upper end, and the lower side of a share of variance was lengthened "
            "{stretch:g} times, a factor that was set by simulation.",
            source=cite("cochran"),
            stretch=LONG_TAIL_STRETCH,
        )
        said.append(text)
    return said


def _comparisons(results: Results, cite: Citations) -> list[str]:
    if not results.comparisons:
        return []
    metric = results.plan.metric
    said = [
        _("Models were compared by two-sided paired t tests of the logarithm of the ratio of their errors.")
        if metric.shape == "ratio"
        else _("Models were compared by two-sided paired t tests of the difference of their scores."),
        _("Against a baseline whose score is fixed, the test inverts the model's own interval.")
        if metric.fixed_by_guessing
        else "",
        _(
            "A difference was called clear at p < 0.05 after Holm's adjustment {source}, which was made separately for "
            "the pairs with a baseline and for the others.",
            source=cite("holm"),
        ),
    ]
    text = _(
        "A model counted as tied with the best only if its score was also inside the best one's interval (that of "
        "the mean absolute error, where the ranking metric's had no upper end)."
    )
    said.append(text)
    text = _(
        "The chances of being better, equivalent or worse come from the same t distribution, with a margin of "
        "{margin:g} of a share or {margin:.0%} of an error.",
        margin=MARGIN,
    )
    said.append(text)
    if any(map(optimism.rivals_of, results.ranked)):
        said.append(_("The optimism of a search that was not nested was first taken off its model's lead."))
    return said


def _winner(results: Results, cite: Citations) -> list[str]:
    if not results.best or results.best.chosen_from < 2 or results.ranked[0].is_baseline:
        return []
    said = [
        _(
            "The best score was corrected for its selection by the coupled bootstrap {source} (α = {alpha:g}, "
            "{draws:,} normal draws with the scores' covariance), among the models and candidates inside its interval, "
            "without any model that an unadjusted test put behind it, and to no worse than the last of them.",
            source=cite("winner"),
            alpha=optimism.ALPHA,
            draws=optimism.DRAWS,
        ),
        _(
            "The worse end of its interval was moved by that correction, or to Bonferroni's bound for the number of "
            "those models ({count}) if that was further.",
            count=choice_of(results).contenders,
        ),
    ]
    if best_baseline(results) and results.plan.metric.shape == "ratio":
        text = _(
            "Its test against the baseline had the correction taken off its lead in place of Holm's adjustment, and no "
            "other model was given a smaller p value against the baseline."
        )
        said.append(text)
    elif best_baseline(results):
        text = _(
            "Its test against the baseline had the same allowance in place of Holm's, and no other model was given a "
            "smaller p value against the baseline."
        )
        said.append(text)
    return said
