"""Whether predictions can be taken at face value: in the mean, in their spread, and all along their range.

These are the levels of calibration of Van Calster and others (2016).
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit, logit

from cvstudio.analysis.predictions.cases import Cases
from cvstudio.analysis.predictions.recalibration import Regression, linear, logistic, spline_basis
from cvstudio.analysis.uncertainty.intervals import SIGNIFICANCE, Z
from cvstudio.analysis.validation.scoring import defined
from cvstudio.catalog.metrics.formulas import Floats

CERTAINTY = 0.001  # a probability of exactly 0 counts as this, since it has no log odds
_ROWS_PER_BIN = 20
_NOTICEABLE_MISS = 0.05  # of a probability
_NOTICEABLE_RATIO = 1.25
_CLEARLY = 1.3  # times the reach of a 95% interval, which is about 99%
_CASES_PER_KNOT = 15
_WIDEST_GAP, _NEAREST_KNOTS = 0.3, 0.05  # of the predictions' range
_KNOTS = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95)}  # quantiles, after Harrell (2015)


class Measure(Struct, frozen=True):
    estimate: float | None = None
    low: float | None = None
    high: float | None = None

    def is_clearly_not(self, ideal: float) -> bool:
        if self.estimate is None or self.low is None or self.high is None:
            return False
        reach = self.high - self.estimate if ideal > self.estimate else self.estimate - self.low
        return abs(ideal - self.estimate) > _CLEARLY * reach


class Calibration(Struct, frozen=True):
    slope: Measure  # ideally 1; less means that predictions are too extreme
    intercept: Measure  # with the slope held at 1: ideally 0, and more means that predictions are too low
    ratio: Measure  # of the observed mean to the expected one

    @property
    def faults(self) -> list[str]:
        """Those of "low", "high", "extreme" and "timid" that are both clear and large enough to matter."""
        return [
            names[measure.estimate < 1]
            for measure, names in ((self.ratio, ("low", "high")), (self.slope, ("timid", "extreme")))
            if measure.estimate is not None
            and measure.is_clearly_not(1)
            and not 1 / _NOTICEABLE_RATIO < measure.estimate < _NOTICEABLE_RATIO
        ]


class Bins(NamedTuple):
    """Rows grouped by predicted probability."""

    predicted: Floats
    observed: Floats
    low: Floats  # Wilson's 95% interval, for the effective number of rows
    high: Floats
    rows: np.ndarray
    is_off: bool  # they miss by more than chance explains, and one of them noticeably


class Smooth(NamedTuple):
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


def _log_odds(chances: Floats) -> Floats:
    return np.asarray(logit(np.select([chances <= 0, chances >= 1], [CERTAINTY, 1 - CERTAINTY], chances)))


def calibration_of(cases: Cases, of_amounts: bool = False) -> Calibration:
    """Cox's (1958) regression of the outcome on the predicted log odds; for amounts, on the predictions."""
    fit, scores = (linear, cases.predicted) if of_amounts else (logistic, _log_odds(cases.predicted))
    ones, spread = np.ones((len(scores), 1)), scores.std()
    varies = spread > 1e-9 * np.abs(scores).max()
    line = fit(cases, np.c_[ones, (scores - scores.mean()) / spread]) if varies else None
    is_censored = not np.array_equal(cases.weights, ones[:, 0] if cases.sampling is None else cases.sampling)
    intercept = _shift_to_observed(cases, scores) if is_censored else _last(fit(cases, ones, scores), cases, 1)
    return Calibration(_last(line, cases, 1 / (spread or 1)), intercept, _ratio(cases))


def _shift_to_observed(cases: Cases, log_odds: Floats) -> Measure:
    """What brings the mean risk of all the rows, censored or not, to the observed one, as the ratio compares them."""
    if not 0 < cases.observed < 1:
        return Measure()
    shift = brentq(lambda by: np.average(expit(log_odds + by), weights=cases.sampling) - cases.observed, -800, 800)
    chances = expit(log_odds + shift)
    error = cases.error_of_sum(cases.share_of_observed - cases.share_of_mean(chances))
    reach = cases.critical * error / np.average(chances * (1 - chances), weights=cases.sampling)
    return Measure(float(shift), defined(shift - reach), defined(shift + reach))


def _last(found: Regression | None, cases: Cases, scale: float) -> Measure:
    if found is None:
        return Measure()
    picked = scale * np.eye(len(found.coefficients))[-1:]
    return Measure(*(defined(end[0]) for end in found.at(picked, cases.critical)))


def _ratio(cases: Cases) -> Measure:
    """On the log scale, by the delta method. Amounts that can be negative have no meaningful ratio."""
    observed, expected = cases.observed, cases.expected
    if cases.outcome.min() < 0 or min(observed, expected) <= 0:
        return Measure()
    parts = cases.share_of_observed / observed - cases.share_of_mean(cases.predicted) / expected
    stretch, ratio = np.exp(min(cases.critical * cases.error_of_sum(parts), 700)), observed / expected
    return Measure(ratio, defined(ratio / stretch), defined(ratio * stretch))


def smooth_calibration(cases: Cases, of_amounts: bool = False) -> Smooth | None:
    """A spline of the predictions, over all but their most extreme hundredths, with as many knots as the rows bear."""
    fit, scores = (linear, cases.predicted) if of_amounts else (logistic, _log_odds(cases.predicted))
    first, last = np.quantile(scores, [0.01, 0.99])
    if last - first <= 1e-9 * max(abs(first), abs(last)):
        return None
    most = (len(scores) if of_amounts else min(cases.sides)) // _CASES_PER_KNOT
    at, standard = np.linspace(0, 1, 100), (scores - first) / (last - first)
    # Predictions in a few clumps, as from a score with two levels, cannot show a bend between them.
    if np.diff(np.sort(standard.clip(0, 1))).max() > _WIDEST_GAP:
        most = 0
    for count in (count for count in (4, 3, 0) if count <= most):
        knots = np.quantile(standard, _KNOTS.get(count, ()))
        if (np.diff(knots) < _NEAREST_KNOTS).any():
            continue
        if found := fit(cases, spline_basis(standard, knots)):
            parts = (first + at * (last - first), *found.at(spline_basis(at, knots), cases.critical))
            return Smooth(*(parts if of_amounts else map(expit, parts)))
    return None


def calibration_bins(cases: Cases) -> Bins:
    codes = _bin_codes(cases.predicted)
    parts = [cases.take(np.flatnonzero(codes == code)) for code in np.unique(codes[cases.weights > 0])]
    predicted, observed = np.array([(part.expected, part.observed) for part in parts]).T
    trials = np.array([_effective_rows(part) for part in parts])
    pull = Z**2 / trials
    middle, side = observed + pull / 2, np.sqrt(observed * (1 - observed) * pull + pull**2 / 4)
    low, high = ((middle - side) / (1 + pull)).clip(0, observed), ((middle + side) / (1 + pull)).clip(observed, 1)
    strays = ((predicted < low) | (predicted > high)) & (abs(predicted - observed) > _NOTICEABLE_MISS)
    tests = (
        stats.binomtest(round(share * count), count, chance)
        for share, count, chance in zip(observed, np.ceil(trials - 1e-9).astype(int), predicted.clip(0, 1), strict=True)
    )
    is_off = strays.any() and stats.combine_pvalues([max(test.pvalue, 1e-300) for test in tests]).pvalue < SIGNIFICANCE
    return Bins(predicted, observed, low, high, np.array([len(part.outcome) for part in parts]), bool(is_off))


def _bin_codes(chances: Floats) -> np.ndarray:
    count = int(np.clip(len(chances) // _ROWS_PER_BIN, 2, 10))
    edges = np.quantile(chances, np.linspace(0, 1, count + 1)[1:-1]).tolist()
    # With a rare class, or a very common one, an outer bin spans most of the scale and would hide its faults.
    for cut in (0.2, 0.4, 0.6, 0.8):
        if cut > edges[-1] and min(np.histogram(chances, [edges[-1], cut, np.inf])[0]) >= 2 * _ROWS_PER_BIN:
            edges.append(cut)
        if 1 - cut < edges[0] and min(np.histogram(chances, [-np.inf, 1 - cut, edges[0]])[0]) >= 2 * _ROWS_PER_BIN:
            edges.insert(0, 1 - cut)
    return np.searchsorted(edges, chances)


def _effective_rows(cases: Cases) -> float:
    """As many unrelated, unweighted rows as would give the share this precision (Korn and Graubard 1998)."""
    weights, share = cases.weights, cases.observed
    rows = float(weights.sum() ** 2 / (weights @ weights))
    if not cases.are_related:
        return rows
    error = cases.error_of_sum(cases.share_of_observed)
    by_spread = share * (1 - share) * (Z / cases.critical / error) ** 2 if error > 1e-12 else cases.unit_count
    return min(rows, by_spread)
