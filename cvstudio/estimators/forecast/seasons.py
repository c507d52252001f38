"""Sums along series, and the part of each value that its place in the season explains."""

from typing import Any

import numpy as np

from cvstudio.estimators.forecast.history import carried

SEASON_MEMORY = 0.8  # the weight of a season, beside that of the next nearer one
FEWEST_REPEATED = 4  # periods that must have come round again before a season is estimated


def lagged(values: Any, lag: int) -> Any:
    """Each place has the value from so many places before it."""
    return np.pad(values, ((0, 0), (lag, 0)), constant_values=np.nan)[:, : values.shape[1]]


def rolling_mean(values: Any, window: int) -> Any:
    """Of the known values at each place and before it."""
    sums, counts = (np.cumsum(part, axis=1, dtype=float) for part in (np.nan_to_num(values), ~np.isnan(values)))
    sums, counts = (part - np.nan_to_num(lagged(part, window)) for part in (sums, counts))
    return sums / np.where(counts, counts, np.nan)


def line_means(values: Any) -> Any:
    """As a column; NaN for a line without values."""
    counts = (~np.isnan(values)).sum(axis=1, keepdims=True)
    return np.nansum(values, axis=1, keepdims=True) / np.where(counts, counts, np.nan)


def trend_of(series: Any, season: int) -> Any:
    """The centred mean over a season. Its ends continue the slope of the season beside them."""
    means = np.where(np.isnan(lagged(carried(series), season - 1)), np.nan, rolling_mean(series, season))
    means = (means + lagged(means, 1 - season % 2)) / 2
    trend, places = np.full(series.shape, np.nan), np.arange(series.shape[1])
    for line, mean in zip(trend, means, strict=True):
        if len(known := np.flatnonzero(~np.isnan(mean))):
            at, values, reach = known - season // 2, mean[known], min(season, len(known) - 1)
            first, last = ((values[a] - values[b]) / (at[a] - at[b] or 1) for a, b in ((reach, 0), (-1, -1 - reach)))
            line[:] = np.interp(places, at, values)
            line += first * np.minimum(places - at[0], 0) + last * np.maximum(places - at[-1], 0)
    return trend


def seasonal_parts(series: Any, season: int) -> Any:
    """For each place and for one season more, by classical decomposition.

    A place's part comes from the other seasons, as a future one's must, and is shrunk as far as it fails to fit.
    """
    from scipy.signal import lfilter

    lines, length = series.shape
    if season < 2 or length < season + FEWEST_REPEATED:
        return np.zeros((lines, length + season))
    start = -length % season
    left = np.pad(series - trend_of(series, season), ((0, 0), (start, season)), constant_values=np.nan)
    left = left.reshape(lines, -1, season)
    own = np.array([np.nan_to_num(left), ~np.isnan(left)])
    fading = [0, 1], [1, -SEASON_MEMORY]
    sums, weights = lfilter(*fading, own, axis=2) + lfilter(*fading, own[:, :, ::-1], axis=2)[:, :, ::-1]
    parts = sums / weights.clip(1e-300)
    parts -= parts.mean(axis=2, keepdims=True)
    fit = (own[0] * parts).sum(axis=(1, 2)) / (own[1] * parts**2).sum(axis=(1, 2)).clip(1e-300)
    return (parts * fit.clip(0, 1)[:, None, None]).reshape(lines, -1)[:, start:]


def surprises(values: Any, season: int) -> Any:
    """Changes from one period to the next, less those of a season earlier if there is one."""
    changes = values - lagged(values, 1)
    return changes - lagged(changes, season) if 1 < season < values.shape[1] / 2 else changes
