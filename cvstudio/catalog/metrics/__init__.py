"""The metrics. Each keeps its natural sign."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

import numpy as np

from cvstudio.catalog.entry import by_key
from cvstudio.catalog.metrics import formulas
from cvstudio.catalog.metrics.formulas import PredictionSet
from cvstudio.catalog.metrics.metric import Metric
from cvstudio.catalog.metrics.ordered import ORDER_METRICS
from cvstudio.catalog.metrics.survival import SURVIVAL_METRICS
from cvstudio.i18n import N_
from cvstudio.targets import CLASSES, NUMBERS, UNORDERED

__all__ = ["FOR_LONG_TAILS", "METRICS", "Metric"]


def _metric(
    key: str, label: str, name: str, help: str, compute: Callable[[PredictionSet], float], **details: Any
) -> Metric:
    return Metric(key=key, label=label, sentence=name, help=help, compute=compute, **details)


_for_classes = partial(_metric, tasks=CLASSES)
_for_two_classes = partial(_metric, tasks=UNORDERED, two_classes_only=True)
_over_classes = partial(_for_classes, trials=formulas.balanced_rows)
_explained = partial(_metric, tasks=NUMBERS, low=-inf, shape="ratio", squares_errors=True, share_of_variance=True)
_error = partial(_metric, tasks=NUMBERS, better="lower", high=inf, shape="ratio")

METRICS: dict[str, Metric] = by_key(
    _over_classes(
        "roc_auc",
        N_("ROC AUC"),
        N_("ROC AUC"),
        N_("The chance that a positive row is ranked above a negative one. Guessing scores 0.5."),
        formulas.roc_auc,
        needs="ranking",
        fixed_by_guessing=True,
        source="area(metrics.roc_auc_score, made, 1, weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _for_classes(
        "accuracy",
        N_("Accuracy"),
        N_("accuracy"),
        N_("The share of rows predicted correctly. It flatters when one class is rare."),
        formulas.accuracy,
        source="metrics.accuracy_score(truth, predicted, sample_weight=weights)",
    ),
    _for_classes(
        "error_rate",
        N_("Error rate"),
        N_("error rate"),
        N_("The share of rows predicted wrongly."),
        lambda predictions: 1 - formulas.accuracy(predictions),
        better="lower",
        source="1 - metrics.accuracy_score(truth, predicted, sample_weight=weights)",
    ),
    _over_classes(
        "balanced_accuracy",
        N_("Balanced accuracy"),
        N_("balanced accuracy"),
        N_("The share predicted correctly in each class, averaged so that rare classes count fully."),
        formulas.balanced_accuracy,
        fixed_by_guessing=True,
        source="metrics.balanced_accuracy_score(truth, predicted, sample_weight=weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _for_two_classes(
        "precision",
        N_("Precision"),
        N_("precision"),
        N_("Of the rows predicted positive, the share that are. Also called positive predictive value."),
        partial(formulas.precision, average="binary"),
        trials=formulas.called_positive,
        one_sided=True,
        source="metrics.precision_score("
        "truth, predicted, pos_label=POSITIVE, zero_division=np.nan, sample_weight=weights)",
        undefined_when="POSITIVE not in truth",
    ),
    _for_two_classes(
        "recall",
        N_("Recall (sensitivity)"),
        N_("recall"),
        N_("Of the positive rows, the share that are found."),
        partial(formulas.recall, average="binary"),
        trials=formulas.positive_rows,
        one_sided=True,
        source="metrics.recall_score(truth, predicted, pos_label=POSITIVE, sample_weight=weights)",
        undefined_when="POSITIVE not in truth",
    ),
    _for_two_classes(
        "f1",
        N_("F1"),
        N_("F1"),
        N_("A balance of precision and recall for the positive class."),
        partial(formulas.f1, average="binary"),
        trials=formulas.balanced_rows,
        source="metrics.f1_score(truth, predicted, pos_label=POSITIVE, sample_weight=weights)",
        undefined_when="POSITIVE not in truth",
    ),
    _for_two_classes(
        "specificity",
        N_("Specificity"),
        N_("specificity"),
        N_("Of the negative rows, the share predicted negative."),
        lambda predictions: formulas.recall(formulas.of_negatives(predictions), "binary"),
        trials=lambda predictions: formulas.positive_rows(formulas.of_negatives(predictions)),
        one_sided=True,
        source="metrics.recall_score(truth, predicted, pos_label=1 - POSITIVE, sample_weight=weights)",
        undefined_when="1 - POSITIVE not in truth",
    ),
    _for_two_classes(
        "negative_predictive_value",
        N_("Negative predictive value"),
        N_("negative predictive value"),
        N_("Of the rows predicted negative, the share that are."),
        lambda predictions: formulas.precision(formulas.of_negatives(predictions), "binary"),
        trials=lambda predictions: formulas.called_positive(formulas.of_negatives(predictions)),
        one_sided=True,
        source="metrics.precision_score(truth, predicted, pos_label=1 - POSITIVE, zero_division=np.nan, "
        "sample_weight=weights)",
        undefined_when="1 - POSITIVE not in truth",
    ),
    _over_classes(
        "precision_macro",
        N_("Macro precision"),
        N_("macro precision"),
        N_("Each class's precision, averaged equally."),
        partial(formulas.precision, average="macro"),
        source="metrics.precision_score(truth, predicted, average='macro', sample_weight=weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _over_classes(
        "recall_macro",
        N_("Macro recall"),
        N_("macro recall"),
        N_("Each class's recall, averaged equally."),
        partial(formulas.recall, average="macro"),
        fixed_by_guessing=True,
        source="metrics.recall_score(truth, predicted, average='macro', sample_weight=weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _over_classes(
        "f1_macro",
        N_("Macro F1"),
        N_("macro F1"),
        N_("Each class's F1, averaged equally."),
        partial(formulas.f1, average="macro"),
        source="metrics.f1_score(truth, predicted, average='macro', sample_weight=weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _for_classes(
        "precision_weighted",
        N_("Weighted precision"),
        N_("weighted precision"),
        N_("Each class's precision, averaged by class size."),
        partial(formulas.precision, average="weighted"),
        source="metrics.precision_score(truth, predicted, average='weighted', sample_weight=weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _for_classes(
        "recall_weighted",
        N_("Weighted recall"),
        N_("weighted recall"),
        N_("Each class's recall, averaged by class size."),
        partial(formulas.recall, average="weighted"),
        source="metrics.recall_score(truth, predicted, average='weighted', sample_weight=weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _for_classes(
        "f1_weighted",
        N_("Weighted F1"),
        N_("weighted F1"),
        N_("Each class's F1, averaged by class size."),
        partial(formulas.f1, average="weighted"),
        source="metrics.f1_score(truth, predicted, average='weighted', sample_weight=weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _over_classes(
        "matthews_corrcoef",
        N_("Matthews correlation (MCC)"),
        N_("Matthews correlation"),
        N_("The correlation between predicted and true classes. Guessing scores 0."),
        formulas.matthews,
        low=-1,
        fixed_by_guessing=True,
        source="metrics.matthews_corrcoef(truth, predicted, sample_weight=weights)",
        undefined_when="len(set(truth)) < 2",
    ),
    _over_classes(
        "cohen_kappa",
        N_("Cohen's kappa"),
        N_("Cohen's kappa"),
        N_("Agreement with the truth beyond what chance gives. Guessing scores 0."),
        formulas.kappa,
        low=-1,
        fixed_by_guessing=True,
        source="metrics.cohen_kappa_score(truth, predicted, sample_weight=weights)",
        undefined_when="len(set(truth)) < 2",
    ),
    _over_classes(
        "average_precision",
        N_("Average precision"),
        N_("average precision"),
        N_("Precision averaged over all thresholds. Suits a rare positive class."),
        formulas.average_precision,
        needs="ranking",
        source="area(metrics.average_precision_score, made, POSITIVE if len(CLASSES) == 2 else 1, weights)",
        undefined_when="lacks_a_class(truth)",
    ),
    _for_classes(
        "log_loss",
        N_("Log loss"),
        N_("log loss"),
        N_("Judges probabilities, and punishes confident mistakes hard."),
        formulas.log_loss,
        better="lower",
        high=inf,
        needs="probabilities",
        shape="ratio",
        source="metrics.log_loss("
        "truth, made[CLASSES if len(CLASSES) > 2 else 1], labels=CLASSES, sample_weight=weights)",
    ),
    _for_classes(
        "brier_score",
        N_("Brier score"),
        N_("Brier score"),
        N_("The mean squared error of the probabilities."),
        formulas.brier,
        better="lower",
        high=2,
        needs="probabilities",
        shape="ratio",
        source="metrics.brier_score_loss(truth, made[CLASSES], labels=CLASSES, sample_weight=weights)",
    ),
    _error(
        "root_mean_squared_error",
        N_("Root mean squared error (RMSE)"),
        N_("root mean squared error"),
        N_("The typical error in the target's units, with large errors counting more."),
        lambda predictions: formulas.mean_squared_error(predictions) ** 0.5,
        min_rows=2,
        in_target_units=True,
        squares_errors=True,
        is_root=True,
        source="metrics.root_mean_squared_error(truth, predicted, sample_weight=weights)",
        undefined_when="len(truth) < 2",
    ),
    _error(
        "mean_absolute_error",
        N_("Mean absolute error (MAE)"),
        N_("mean absolute error"),
        N_("How far predictions are from the truth on average, in the target's units."),
        lambda predictions: predictions.mean(np.abs(predictions.errors)),
        in_target_units=True,
        source="metrics.mean_absolute_error(truth, predicted, sample_weight=weights)",
    ),
    _explained(
        "r2",
        N_("R²"),
        N_("R²"),
        N_("The share of the target's variance that is predicted. Below 0 is worse than the mean."),
        lambda predictions: formulas.share_explained(predictions, formulas.mean_squared_error(predictions)),
        source="metrics.r2_score(truth, predicted, sample_weight=weights)",
        undefined_when="len(set(truth)) < 2",
    ),
    _explained(
        "rpd",
        N_("Ratio of performance to deviation (RPD)"),
        N_("RPD"),
        N_("The target's standard deviation over the root mean squared error. The mean alone scores 1."),
        lambda predictions: max(1 - METRICS["r2"].compute(predictions), 1e-300) ** -0.5,
        low=0,
        high=inf,
        is_root=True,
        is_inverse_root=True,
        source="(1 - metrics.r2_score(truth, predicted, sample_weight=weights)) ** -0.5",
        undefined_when="len(set(truth)) < 2",
    ),
    _error(
        "mean_squared_error",
        N_("Mean squared error (MSE)"),
        N_("mean squared error"),
        N_("The average of the squared errors."),
        formulas.mean_squared_error,
        squares_errors=True,
        source="metrics.mean_squared_error(truth, predicted, sample_weight=weights)",
    ),
    _error(
        "median_absolute_error",
        N_("Median error"),
        N_("median error"),
        N_("Half of the errors are smaller than this. A few wild rows do not move it."),
        lambda predictions: predictions.quantile(np.abs(predictions.errors), 0.5),
        min_rows=2,
        in_target_units=True,
        is_quantile=True,
        source="metrics.median_absolute_error(truth, predicted, sample_weight=weights)",
        undefined_when="len(truth) < 2",
    ),
    _error(
        "mean_absolute_percentage_error",
        N_("Relative error (MAPE)"),
        N_("relative error"),
        N_("The average error as a share of the true value, so 0.1 is 10%. Undefined where that value is 0."),
        formulas.percentage_error,
        source="metrics.mean_absolute_percentage_error(truth, predicted, sample_weight=weights)",
        undefined_when="0 in truth",
    ),
    _explained(
        "explained_variance",
        N_("Explained variance"),
        N_("explained variance"),
        N_("Like R², but it forgives an error that is the same for every row."),
        lambda predictions: formulas.share_explained(predictions, predictions.variance(predictions.errors)),
        source="metrics.explained_variance_score(truth, predicted, sample_weight=weights)",
        undefined_when="len(set(truth)) < 2",
    ),
    _error(
        "mean_error",
        N_("Signed mean error"),
        N_("signed mean error"),
        N_("Prediction minus truth, on average. Above 0, the model predicts too high."),
        lambda predictions: predictions.mean(predictions.errors),
        better="nearer_zero",
        low=-inf,
        shape="plain",
        one_sided=True,
        source="np.average(predicted - truth, weights=weights)",
    ),
    *SURVIVAL_METRICS,
    *ORDER_METRICS,
)

FOR_LONG_TAILS = METRICS["mean_absolute_error"]  # what to rank by where squared errors are unsteady
