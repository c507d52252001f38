"""What the catalog knows about a metric."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from cvstudio.catalog.entry import Entry
from cvstudio.catalog.metrics.formulas import PredictionSet, all_rows
from cvstudio.study import TaskKind


@dataclass(frozen=True, kw_only=True)
class Metric(Entry):
    """Its `sentence` is its name as written inside a sentence."""

    compute: Callable[[PredictionSet], float]
    better: Literal["higher", "lower", "nearer_zero"] = "higher"
    low: float = 0
    high: float = 1
    needs: Literal["labels", "ranking", "probabilities"] = "labels"
    two_classes_only: bool = False
    # For the exported script: scikit-learn's own way to the same number, and when there is none.
    source: str
    source_by_kind: Mapping[TaskKind, str] = field(default_factory=dict)  # where it is another
    undefined_when: str = ""
    min_rows: int = 1  # on fewer rows it would turn into another metric
    # How it is given an interval and compared: a share by Wilson's ends and by differences, the loss of a ratio on
    # the log scale, and a plain number symmetrically.
    shape: Literal["share", "ratio", "plain"] = "share"
    trials: Callable[[PredictionSet], float] = all_rows  # how many rows it rests on, in effect
    fixed_by_guessing: bool = False  # a model that ignores the columns gets one score, whatever the rows
    one_sided: bool = False  # a useless model can be perfect on it
    in_target_units: bool = False
    squares_errors: bool = False  # so a few rare rows can make up most of it
    share_of_variance: bool = False  # it is measured against the variance of the rows that it is given
    is_quantile: bool = False
    is_root: bool = False  # of a mean, so that averaging the splits' scores would flatter
    is_inverse_root: bool = False  # of its loss, so that no score is perfect

    def oriented(self, value: Any) -> Any:
        """The value, or an array of them, turned so that higher is better."""
        return value if self.better == "higher" else -value if self.better == "lower" else -abs(value)

    def direction(self, value: float) -> float:
        """1 where a score slightly above this one would be better, and -1 where it would be worse."""
        return 1 if self.better == "higher" or (self.better == "nearer_zero" and value < 0) else -1

    def loss(self, value: Any) -> Any:
        """How far the value, or each of an array, is from perfect."""
        if self.is_inverse_root:
            return np.maximum(value, 1e-150) ** -2.0
        return self.high - value if self.better == "higher" else abs(value)

    def with_loss(self, loss: float) -> float:
        """The score that is so far from perfect."""
        if self.is_inverse_root:
            return float(max(loss, 1e-300) ** -0.5)
        return self.high - loss if self.better == "higher" else loss

    def utility(self, value: Any) -> Any:
        """The scale on which models are compared. Higher is better."""
        return -np.log(np.maximum(self.loss(value), 1e-300)) if self.shape == "ratio" else self.oriented(value)

    def worsened(self, value: float, utility: float) -> float:
        """The score that has so much less utility."""
        if self.shape == "ratio" and utility:
            return self.with_loss(float(self.loss(value) * np.exp(utility)))
        return float(np.clip(value - self.direction(value) * utility, self.low, self.high))

    def needs_probabilities(self, classes: int) -> bool:
        return self.needs == "probabilities" or (self.needs == "ranking" and classes > 2)
