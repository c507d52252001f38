"""The models and the scores to beat that read a series' past."""

from collections.abc import Mapping
from typing import Any

from cvstudio.catalog.entry import Parameter
from cvstudio.catalog.models.entry import Member, ModelEntry
from cvstudio.i18n import N_
from cvstudio.study import Param, TaskKind
from cvstudio.targets import Classes, Numbers

SMOOTHING, FORECAST_BLEND = "exponential_smoothing", "forecast_blend"
LAST_SEASON, PREVIOUS_ROW = "last_season", "previous_row"
FORECASTS_ONLY = (SMOOTHING, FORECAST_BLEND, LAST_SEASON)
NEED_HISTORY = (*FORECASTS_ONLY, PREVIOUS_ROW)
# What suits the lags of a series, which are counted in its own typical change.
ON_LAGS: dict[str, dict[str, Param]] = {
    "ridge": {"alpha": 100.0, "fit_intercept": False},
    "lightgbm": {"n_estimators": 60, "learning_rate": 0.08, "num_leaves": 12, "min_child_samples": 40, "max_bin": 63},
}

LAST_VALUE = ModelEntry(
    key="last_value",
    label=N_("Last value"),
    help=N_("Ignores the columns and carries the last known value forward. On a series, it is often hard to beat."),
    sentence=N_("a baseline that carries the last known value forward"),
    estimators={Numbers.kind: "cvstudio.estimators.last_value.LastValue"},
    parameters=(
        Parameter(
            "rows",
            N_("Latest rows"),
            N_("How many of the latest rows are averaged, where several share one time."),
            "integer",
            1,
            low=1,
            values=(1, 2, 5, 10),
        ),
    ),
    is_baseline=True,
    flexibility=0,
    needs_scaling=False,
    seconds=lambda shape, params: 0.001 + shape.rows * 1e-7,
)

_SMOOTHING = ModelEntry(
    key=SMOOTHING,
    label=N_("Exponential smoothing"),
    help=N_("Follows each series' level, trend and season, and trusts recent periods most."),
    sentence=N_("exponential smoothing"),
    estimators={Numbers.kind: "cvstudio.estimators.forecast.smoothing.ExponentialSmoothing"},
    packages=("statsmodels",),
    parameters=(
        Parameter(
            "damping",
            N_("Trend kept"),
            N_("The share of the trend that lasts from one period ahead to the next."),
            "number",
            0.98,
            low=0.8,
            high=0.99,
            values=(0.8, 0.9, 0.95, 0.98),
        ),
    ),
    advanced=(),
    tune=("damping",),
    flexibility=2,
    seconds=lambda shape, params: 0.0019 + shape.rows * 2e-6,  # for each series
)
_LAST_SEASON = ModelEntry(
    key=LAST_SEASON,
    label=N_("Same period last season"),
    help=N_("Repeats the last season, such as the same month last year."),
    sentence=N_("a baseline that repeats the same period of the last season"),
    estimators={Numbers.kind: "cvstudio.estimators.forecast.baselines.LastSeason"},
    advanced=(),
    is_baseline=True,
    flexibility=0,
    seconds=LAST_VALUE.seconds,
)
_PREVIOUS_ROW = ModelEntry(
    key=PREVIOUS_ROW,
    label=N_("Previous row"),
    help=N_("Ignores the columns and goes by the target in the same subject's previous row."),
    sentence=N_("a baseline that goes by the target in the previous row of the same series"),
    estimators={
        Classes.kind: "cvstudio.estimators.previous_row.PreviousClass",
        Numbers.kind: "cvstudio.estimators.previous_row.PreviousValue",
    },
    advanced=(),
    is_baseline=True,
    flexibility=0,
    seconds=LAST_VALUE.seconds,
)


def series_models(singles: Mapping[str, ModelEntry]) -> tuple[ModelEntry, ...]:
    entries = {SMOOTHING: _SMOOTHING, **{kind: singles[kind] for kind in ON_LAGS}}
    usual: list[Any] = [SMOOTHING, "ridge"]

    def members(params: Mapping[str, Any], task: TaskKind) -> dict[str, Member]:
        def own(kind: str) -> dict[str, Any]:
            written = {name.partition(".")[2]: value for name, value in params.items() if name.startswith(f"{kind}.")}
            return ON_LAGS.get(kind, {}) | written

        return {kind: Member(entries[kind].label, entries[kind], own(kind)) for kind in params.get("members", usual)}

    blend = ModelEntry(
        key=FORECAST_BLEND,
        label=N_("Blend of forecasts"),
        help=N_("The mean of exponential smoothing and of models that learn from lags. Usually the steadiest."),
        sentence=N_("a blend of forecasts with equal weights"),
        estimators={Numbers.kind: "cvstudio.estimators.forecast.averaged.AveragedForecasts"},
        parameters=(
            Parameter(
                "members",
                N_("Members"),
                N_("The models whose forecasts are averaged."),
                "models",
                usual,
                choices={kind: entry.label for kind, entry in entries.items()},
            ),
        ),
        advanced=(),
        members=members,
        flexibility=10,
        seconds=lambda shape, params: sum(
            one.entry.seconds(shape, one.params) for one in members(params, Numbers.kind).values()
        ),
    )
    return _SMOOTHING, blend, LAST_VALUE, _LAST_SEASON, _PREVIOUS_ROW
