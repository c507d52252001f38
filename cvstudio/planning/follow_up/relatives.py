"""The other columns that were filled in during follow-up, and so are outcomes too."""

from math import log
from typing import Any

import numpy as np
import pandas as pd

from cvstudio.data.table import Table
from cvstudio.estimators.survival import Floats
from cvstudio.planning.detect.separation import log_ways
from cvstudio.planning.follow_up import vocabulary
from cvstudio.planning.follow_up.coding import coding_of
from cvstudio.planning.follow_up.recognition import Timing, is_status, sample_of
from cvstudio.planning.follow_up.vocabulary import Strength
from cvstudio.script_library.follow_up import on_one_scale

_MOST_COLUMNS_READ = 400
_SAME = 0.98  # the correlation of one time in two units, one of them rounded


def find_relatives(table: Table, status: str, timing: Timing) -> list[str]:
    frame = sample_of(table)
    time, taken = timing.times(frame), {status, *timing.columns}
    names = [name for name in table.kinds if name not in taken]
    hinted = [name for name in names if vocabulary.as_duration(name) or vocabulary.as_event(name)]
    read = list(dict.fromkeys([*hinted, *names]))[:_MOST_COLUMNS_READ]
    times = [name for name in read if table.kinds[name] == "number" and _is_another_time(frame[name], time)]
    found = {
        *times,
        *_dates(table, frame, read, timing),
        *_filled_while_followed(frame[read][time > 0], time[time > 0]),
    }
    found |= _differences(table, frame, read, time)
    for name in read:
        is_named = vocabulary.as_event(name) == Strength.PLAIN
        is_few = table.kinds[name] != "number" or frame[name].nunique() <= 12
        if is_named and is_few and (vocabulary.is_fatal(name) or _goes_with(frame[name], frame[status])):
            found.add(name)
        elif times and is_status(table, frame, name):
            found |= {name for other in times if _is_event_of(frame[name], frame[other], time)}
    return [name for name in names if name in found]


def _goes_with(column: pd.Series, status: pd.Series) -> bool:
    """Endpoints go together. A column with such a name that does not is harmless, and may be a baseline fact."""
    from scipy.stats import chi2_contingency

    counts = pd.crosstab(column.astype(str).fillna(""), status.astype(str).fillna(""))
    return min(counts.shape) > 1 and bool(chi2_contingency(counts).pvalue < 0.2)


def _correlation(first: Floats, second: Floats) -> float:
    both = np.isfinite(first + second)
    if both.sum() < 8 or not np.ptp(first[both]) or not np.ptp(second[both]):
        return 0.0
    return float(np.corrcoef(first[both], second[both])[0, 1])


def _nearly_follows(values: Floats, time: Floats) -> bool:
    """Real tables have a few rows that break their own arithmetic."""
    if _correlation(values, time) < 0.7:
        return False
    both = np.isfinite(values + time)
    values, time = values[both], time[both]
    misses = np.abs(np.polyval(np.polyfit(time, values, 1), time) - values)
    usual = misses <= np.quantile(misses, 0.95)
    return _correlation(values[usual], time[usual]) > _SAME


def _is_another_time(column: pd.Series, time: Floats) -> bool:
    values = column.to_numpy(float)
    if column.nunique() < 5:
        return False
    if vocabulary.as_duration(str(column.name)) == Strength.PLAIN or abs(_correlation(values, time)) > 0.99:
        return True
    is_within = np.mean(values[~np.isnan(values)] <= time[~np.isnan(values)]) > 0.98
    if "time" in str(column.name).casefold() and is_within and np.isnan(values).mean() > 0.05:
        return True  # of something that happened to some rows on the way
    # Rows without either event end both times on one day, far more often than chance would have it.
    equal = np.mean(values == time)
    return bool(equal > 0.15 and equal > 5 * np.mean(values == np.roll(time, len(time) // 2)))


def _is_event_of(column: pd.Series, other_time: pd.Series, time: Floats) -> bool:
    if vocabulary.are_akin(str(column.name), str(other_time.name)):
        return True
    # An event that came first shows as its own time ending earlier.
    earlier = other_time.to_numpy(float) < time + other_time.hasnans
    agreement = max(np.mean((column == value).to_numpy() == earlier) for value in column.dropna().unique())
    return bool(1 - agreement < 0.3 * min(earlier.mean(), 1 - earlier.mean()))


def _dates(table: Table, frame: pd.DataFrame, names: list[str], timing: Timing) -> list[str]:
    dates = [name for name in names if table.kinds[name] == "date"]
    found = [name for name in dates if vocabulary.is_end(name) or vocabulary.as_event(name) == Strength.PLAIN]
    starts = [
        name for name in (timing.start, *dates) if name and table.kinds[name] == "date" and vocabulary.is_start(name)
    ]
    if starts:
        found += [name for name in dates if (frame[name] > frame[starts[0]]).sum() > 0.5 * frame[name].count()]
    # With a common closing day, the day of entry alone gives the censored rows' times.
    return found + starts


def _differences(table: Table, frame: pd.DataFrame, names: list[str], time: Floats) -> set[str]:
    """Both dates that the time is the difference of; of two numbers, such as ages at entry and exit, the later."""
    found = set()
    for kind in ("date", "number"):
        alike = [name for name in names if table.kinds[name] == kind and frame[name].nunique() > 12][:40]
        values = {name: on_one_scale(frame[name].iloc[:500]) for name in alike}
        plain = [name for name in alike if _correlation(values[name], time[:500]) < 0.99]
        for later in plain:
            for earlier in plain:
                if _nearly_follows(values[later] - values[earlier], time[:500]):
                    found |= {later, earlier} if kind == "date" else {later}
    return found


def _filled_while_followed(frame: pd.DataFrame, time: Floats) -> list[str]:
    """Repeated measurements, whose gaps are exactly the rows that had left by then."""
    surprises = {}
    for name in frame.columns[frame.isna().any() & frame.notna().any()]:
        gaps = frame[name].isna().to_numpy()
        if time[gaps].max() <= time[~gaps].min():
            surprises[name] = log_ways(len(gaps), gaps.sum())
    # One gap could fall there by chance, unless other columns show the pattern beyond doubt.
    return list(surprises) if max(surprises.values(), default=0) > log(1e6) else []


def as_competing(
    table: Table, column: str, timing: Timing, relatives: list[str]
) -> tuple[str, tuple[Any, ...], str | None]:
    """A column that says whether another event came: its values for yes, and its own time if it has one."""
    frame = sample_of(table)
    time, own = timing.times(frame), None
    for name in relatives if not timing.start else ():
        # Death's time is never before that of what it prevents, and is often the same.
        values = frame[name].to_numpy(float) if table.kinds[name] == "number" else time - 1
        if np.mean(values < time) < 0.02 < 0.15 < np.mean(values == time):
            own = max(own or name, name, key=lambda one: (vocabulary.are_akin(column, one), frame[one].mean()))
    coding = coding_of(frame[column], frame[own].to_numpy(float) if own else time)
    return column, (coding.event, *coding.others), own


def fatal_columns(table: Table, relatives: list[str]) -> list[str]:
    """Those that say, by their name or their values, whether the row died."""
    frame = sample_of(table)
    return [
        name
        for name in relatives
        if is_status(table, frame, name)
        and frame[name].notna().mean() > 0.5
        and any(map(vocabulary.is_fatal, [name, *map(str, frame[name].dropna().unique())]))
    ]
