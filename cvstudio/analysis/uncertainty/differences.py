"""How far one model is ahead of another, and how sure that is."""

from dataclasses import dataclass
from functools import cached_property

from scipy.optimize import brentq
from scipy.special import stdtr

from cvstudio.analysis.uncertainty.intervals import Ends, Estimate, critical_t
from cvstudio.analysis.uncertainty.replicates import Replicates

_MOST_ERRORS = 100.0


def utility_replicates(estimate: Estimate) -> Replicates:
    own = estimate.replicates
    if estimate.metric.shape != "plain":
        return own
    return own._replace(values=own.values * estimate.metric.direction(estimate.value))


@dataclass(frozen=True)
class Lead:
    """A paired t test on the scale of `Metric.utility`, so that errors are compared as ratios.

    Against a score that no rows could change, it is the model's own interval, so the two cannot disagree.
    """

    ahead: Estimate
    behind: Estimate
    unseen: float  # the share of rows that could be of a kind not yet met
    with_baseline: bool = False  # which learns next to nothing, so the overlap counts only as it does for a score

    @property
    def gain(self) -> float:
        utility = self.ahead.metric.utility
        return float(utility(self.ahead.value) - utility(self.behind.value))

    @cached_property
    def _paired(self) -> Replicates:
        ahead, behind = utility_replicates(self.ahead), utility_replicates(self.behind)
        paired = ahead.minus(behind)
        return paired._replace(scale=max(ahead.scale, behind.scale)) if self.with_baseline else paired

    @property
    def freedom(self) -> int:
        return self._paired.freedom

    @property
    def _one_varies(self) -> bool:
        return self.ahead.is_exact != self.behind.is_exact

    @cached_property
    def error(self) -> float:
        """NaN where it is unknown. Where all the rows give one difference, others could still change it."""
        scale = max(abs(self.ahead.value), abs(self.behind.value)) if self.ahead.metric.shape == "plain" else 1
        return self._paired.error or self.unseen * (scale or 1) / critical_t(self.freedom)

    def t(self, beyond: float = 0) -> float:
        """By how many standard errors the gain exceeds `beyond`."""
        if not self._one_varies:
            return (self.gain - beyond) / self.error
        side = 0 if self.gain > beyond else 1
        sign = 1 - 2 * side

        def excess(critical: float) -> float:
            return sign * (self._gains(critical)[side] - beyond)

        return sign * (_MOST_ERRORS if excess(_MOST_ERRORS) >= 0 else float(brentq(excess, 0, _MOST_ERRORS)))

    def chance_beyond(self, gain: float) -> float:
        return float(stdtr(self.freedom, self.t(gain)))

    def p(self, flattery: float = 0) -> float:
        """Two-sided, once so much of the gain is put down to a lucky choice."""
        return min(1.0, 2 * float(stdtr(self.freedom, -self.t(flattery))))

    def _gains(self, critical: float) -> Ends:
        if not self._one_varies:
            return self.gain - critical * self.error, self.gain + critical * self.error
        utility = self.ahead.metric.utility
        pairs = zip(self.ahead.ends(critical), self.behind.ends(critical), strict=True)
        low, high = sorted(float(utility(ahead) - utility(behind)) for ahead, behind in pairs)
        return low, high

    @property
    def difference(self) -> float:
        """In the metric's units; for a signed error, between the distances from zero."""
        ahead, behind = self.ahead.value, self.behind.value
        return abs(ahead) - abs(behind) if self.ahead.metric.better == "nearer_zero" else ahead - behind

    def ends(self) -> Ends:
        """Of the difference, for 95%."""
        metric, gains = self.ahead.metric, self._gains(critical_t(self.freedom))
        if metric.shape == "ratio":
            low, high = sorted(metric.worsened(self.behind.value, -gain) - self.behind.value for gain in gains)
        else:
            low, high = gains if metric.better == "higher" else (-gains[1], -gains[0])
        return min(low, self.difference), max(high, self.difference)
