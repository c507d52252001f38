"""Models that weigh and add up the columns."""

from collections.abc import Mapping
from dataclasses import replace
from math import comb, inf
from typing import Any

from cvstudio.catalog.call import Call
from cvstudio.catalog.entry import AUTO, NONE, Parameter
from cvstudio.catalog.models.entry import (
    CLASS_WEIGHT,
    Context,
    ModelEntry,
    Shape,
    always_equation,
    equation_ordinary_if,
    is_automatic,
    powers_of_ten,
)
from cvstudio.i18n import N_, Message, message
from cvstudio.shortcuts.leave_one_out import least_squares_without_row
from cvstudio.shortcuts.penalties import LASSOS, LOGISTICS, RIDGES, TO_THE_OPTIMUM
from cvstudio.study import Value
from cvstudio.targets import CLASSES, NUMBERS, Classes, Numbers, Ordered

_ORDINARY_LOGISTIC = "cvstudio.estimators.ordinary.OrdinaryLogistic"
_UNTIL_CONVERGED = {"max_iter": 10_000}
# Our own solvers start from no random point, and have their own rule for having converged.
_IDLE = ("random_state", "max_iter", "tol")

FREEDOM = Parameter(
    "C",
    N_("Freedom from regularisation (C)"),
    N_("Smaller values hold the model back more, against overfitting."),
    "number",
    1.0,
    low=1e-12,
    values=powers_of_ten(-3, 3, 2),
    log=True,
)
PENALTY = Parameter(
    "alpha",
    N_("Strength of regularisation (alpha)"),
    N_("Larger values hold the model back more, against overfitting."),
    "number",
    1.0,
    values=powers_of_ten(3, -3, 2),
    log=True,
)
_CHOSEN: dict[Value, str] = {AUTO: N_("chosen within the training rows")}
_LASSO_PENALTY = replace(PENALTY, default=AUTO, choices=_CHOSEN, in_target_units=True, tasks=NUMBERS)
_L1_SHARE = Parameter(
    "l1_ratio",
    N_("Share of L1 penalty (l1_ratio)"),
    N_("0 is an L2 penalty, 1 is an L1 penalty that drops columns, and between them is the elastic net."),
    "number",
    0.0,
    high=1,
    values=(1.0, 0.5, 0.0),
)


def _least_squares_seconds(shape: Shape, params: Mapping[str, Any]) -> float:
    return 0.002 + shape.rows * shape.columns * (2e-8 + 1e-10 * min(shape.rows, shape.columns))


def _iterative_seconds(shape: Shape, params: Mapping[str, Any]) -> float:
    return 0.005 + shape.rows * (shape.columns + 20) * max(1, shape.classes - 1) * 6e-8


def _choosing(call: Call, setting: str, chooser: str) -> Call:
    """If the setting is left to the model, the class that chooses it."""
    if call.kwargs.get(setting) != AUTO:
        return call
    settings = {name: value for name, value in call.kwargs.items() if name not in (setting, *_IDLE)}
    return Call(f"cvstudio.estimators.penalised.{chooser}", **settings)


def penalty_kind(l1_share: float) -> Message:
    kinds: dict[float, Message] = {0: message("an L2 penalty"), 1: message("an L1 penalty")}
    return kinds.get(l1_share, message("an elastic-net penalty"))


def chosen_penalty(l1_share: float) -> Message:
    return message("{penalty} chosen within the training rows", penalty=penalty_kind(l1_share))


def _penalty(params: Mapping[str, Any], share: float, name: str, default: Any) -> Message:
    """`share` is that of L1 unless one is written, and `name` is the setting that says how strong it is."""
    share, value = params.get("l1_ratio", share), params.get(name, default)
    if value == (inf if name == "C" else 0):
        return message("no penalty")
    if value == AUTO:
        return chosen_penalty(share)
    return message("{penalty}, {name} = {value:g}", penalty=penalty_kind(share), name=name, value=value)


def _ridge(call: Call, context: Context) -> Call:
    return _choosing(call, "alpha", "AutoRidge")


def _ordinal_logistic(call: Call, context: Context) -> Call:
    freedom = call.kwargs.get("C")
    if freedom in (None, inf):
        return Call(call.name.path)
    return Call("cvstudio.estimators.ordered.OrdinalRidge", **({} if freedom == AUTO else {"C": freedom}))


def _ordinal_freedom(params: Mapping[str, Any]) -> Any:
    return inf if params.get("C", NONE) == NONE else params["C"]


def _lasso(call: Call, context: Context) -> Call:
    if context.task == Ordered.kind:
        settings = {name: value for name, value in call.kwargs.items() if name not in _IDLE and value != AUTO}
        return Call(call.name.path, **settings)
    if context.task in CLASSES:
        if call.kwargs.setdefault("C", AUTO) != AUTO:
            call.kwargs = {"l1_ratio": 1.0, "solver": "saga"} | call.kwargs
        return _choosing(call, "C", "AutoLassoLogistic")
    call.kwargs.setdefault("alpha", AUTO)
    return _choosing(call, "alpha", "AutoLasso")


def _lasso_is_automatic(params: Mapping[str, Any]) -> bool:
    return params.get("alpha", params.get("C", AUTO)) == AUTO


def _lasso_seconds(shape: Shape, params: Mapping[str, Any]) -> float:
    return _iterative_seconds(shape, params) * (20 if shape.classes > 1 or _lasso_is_automatic(params) else 1)


def _logistic_seconds(shape: Shape, params: Mapping[str, Any]) -> float:
    if params.get("C") == AUTO:
        return chosen_penalty_seconds(shape)
    return _iterative_seconds(shape, params) * (20 if params.get("l1_ratio") else 1)


def chosen_penalty_seconds(shape: Shape) -> float:
    side, outputs = min(shape.rows, shape.columns), shape.classes if shape.classes > 2 else shape.classes // 2
    axes = (1 if outputs else 4) * (shape.rows * shape.columns * (1e-8 + side * 5e-11) + side**3 * 2e-10)
    return 0.001 + axes + outputs**0.6 * (0.004 + shape.rows * (side + 40) * 5e-8)


def _logistic(call: Call, context: Context) -> Call:
    if call.kwargs.get("C") == inf:
        return Call(_ORDINARY_LOGISTIC, **{name: value for name, value in call.kwargs.items() if name != "l1_ratio"})
    if call.kwargs.get("C") == AUTO:
        call.kwargs = {name: value for name, value in call.kwargs.items() if name != "l1_ratio" or value}
        return _choosing(call, "C", "AutoLogistic")
    if call.kwargs.get("l1_ratio"):
        # What the planner wrote for a search over C cannot solve an L1 penalty, which a curve may then try.
        if TO_THE_OPTIMUM.items() <= call.kwargs.items():
            call.kwargs = {name: value for name, value in call.kwargs.items() if name not in TO_THE_OPTIMUM}
        call.kwargs.setdefault("solver", "saga")
    return call


def _with_powers(call: Call, context: Context) -> Call:
    expand = Call("sklearn.preprocessing.PolynomialFeatures", degree=call.kwargs.pop("degree", 2), include_bias=False)
    if context.task in CLASSES:
        call.kwargs = _UNTIL_CONVERGED | call.kwargs
    elif not call.kwargs.get("alpha"):
        # Ridge without a penalty is unstable, where least squares is not.
        call.kwargs.pop("alpha", None)
        call = Call("cvstudio.estimators.units.LeastSquares", **call.kwargs)
    return Call("cvstudio.estimators.polynomial.Polynomial", [("powers", expand), ("model", call)])


def _expanded(shape: Shape, params: Mapping[str, Any]) -> Shape:
    return shape._replace(columns=min(10**12, comb(shape.columns + params.get("degree", 2), shape.columns)))


def _polynomial_seconds(shape: Shape, params: Mapping[str, Any]) -> float:
    return (_iterative_seconds if shape.classes > 1 else _least_squares_seconds)(_expanded(shape, params), params)


def _with_shrinkage_solver(call: Call, context: Context) -> Call:
    if call.kwargs.get("shrinkage") is not None:
        call.kwargs.setdefault("solver", "lsqr")
    return call


LINEAR_MODELS = (
    ModelEntry(
        key="logistic",
        label=N_("Logistic regression"),
        help=N_("Simple, quick and easy to explain. A good first model for classes."),
        sentence=N_("logistic regression"),
        estimators={Classes.kind: "sklearn.linear_model.LogisticRegression"},
        seeded=CLASSES,
        fixed=_UNTIL_CONVERGED,
        assemble=_logistic,
        equation=equation_ordinary_if(lambda params: params.get("C") == inf),
        penalty=lambda params, task: _penalty(params, 0, "C", 1.0),
        tunes_itself=is_automatic("C"),
        parameters=(replace(FREEDOM, choices=_CHOSEN), _L1_SHARE, CLASS_WEIGHT),
        tune=("C",),
        complexity="C",
        flexibility=1,
        shortcut=LOGISTICS,
        seconds=_logistic_seconds,
    ),
    ModelEntry(
        key="ordinary_logistic",
        label=N_("Unpenalised logistic regression"),
        help=N_("With no penalty, as in SPSS or R. It gives odds ratios with intervals and p values."),
        sentence=N_("unpenalised logistic regression by maximum likelihood"),
        estimators={Classes.kind: _ORDINARY_LOGISTIC},
        fixed={"C": inf},
        advanced=(),
        equation=equation_ordinary_if(lambda params: True),
        penalised_form=("logistic", {"C": AUTO}),
        flexibility=1,
        seconds=lambda shape, params: 8 * _least_squares_seconds(shape, params) * max(1, shape.classes - 1) ** 2,
    ),
    ModelEntry(
        key="ordinal_logistic",
        label=N_("Ordinal logistic regression"),
        help=N_("The usual model for ordered classes (proportional odds). Each column has one odds ratio."),
        sentence=N_("proportional-odds logistic regression"),
        estimators={Ordered.kind: "cvstudio.estimators.ordered.OrdinalLogistic"},
        assemble=_ordinal_logistic,
        equation=equation_ordinary_if(lambda params: _ordinal_freedom(params) == inf),
        penalty=lambda params, task: _penalty({"C": _ordinal_freedom(params)}, 0, "C", inf),
        penalised_form=("ordinal_logistic", {"C": AUTO}),
        tunes_itself=is_automatic("C"),
        parameters=(replace(FREEDOM, default=NONE, choices={NONE: N_("no limit"), **_CHOSEN}),),
        advanced=(),
        tune=("C",),
        complexity="C",
        flexibility=1,
        seconds=_logistic_seconds,
    ),
    ModelEntry(
        key="linear",
        equation=equation_ordinary_if(lambda params: True),
        label=N_("Linear regression"),
        help=N_("Simple, quick and easy to explain. A good first model for a number."),
        sentence=N_("least-squares linear regression"),
        estimators={Numbers.kind: "cvstudio.estimators.units.LeastSquares"},
        penalised_form=("ridge", {"alpha": 32.0}),
        flexibility=1,
        without_row=least_squares_without_row,
        seconds=_least_squares_seconds,
    ),
    ModelEntry(
        key="ridge",
        equation=always_equation,
        label=N_("Ridge"),
        help=N_("A linear model with an L2 penalty. Steady when columns are many or alike."),
        sentence=N_("a ridge model"),
        estimators={Classes.kind: "sklearn.linear_model.RidgeClassifier", Numbers.kind: "sklearn.linear_model.Ridge"},
        seeded=CLASSES + NUMBERS,
        assemble=_ridge,
        penalty=lambda params, task: _penalty(params, 0, "alpha", 1.0),
        tunes_itself=is_automatic("alpha"),
        parameters=(replace(PENALTY, tasks=CLASSES), replace(PENALTY, choices=_CHOSEN, tasks=NUMBERS), CLASS_WEIGHT),
        tune=("alpha",),
        complexity="alpha",
        flexibility=1,
        gives_probabilities=lambda params: False,
        shortcut=RIDGES,
        seconds=_least_squares_seconds,
    ),
    ModelEntry(
        key="lasso",
        equation=always_equation,
        label=N_("Lasso"),
        help=N_("A linear model with an L1 penalty, which drops the columns that do not help."),
        sentence=N_("the lasso (L1 penalty)"),
        estimators={
            Classes.kind: "sklearn.linear_model.LogisticRegression",
            Ordered.kind: "cvstudio.estimators.ordered.OrdinalLasso",
            Numbers.kind: "sklearn.linear_model.Lasso",
        },
        seeded=CLASSES + NUMBERS,
        fixed=_UNTIL_CONVERGED,
        assemble=_lasso,
        penalty=lambda params, task: _penalty(params, 1, "C" if task in CLASSES else "alpha", AUTO),
        tunes_itself=_lasso_is_automatic,
        parameters=(
            _LASSO_PENALTY,
            replace(FREEDOM, default=AUTO, choices=_CHOSEN, values=powers_of_ten(-2, 1, 2), tasks=CLASSES),
            CLASS_WEIGHT,
        ),
        tune=("alpha", "C"),
        complexity="alpha",
        flexibility=1,
        shortcut=LASSOS,
        seconds=_lasso_seconds,
    ),
    ModelEntry(
        key="elastic_net",
        equation=always_equation,
        label=N_("Elastic net"),
        help=N_("A linear model with both L1 and L2 penalties. For many columns that go together."),
        sentence=N_("the elastic net (L1 and L2 penalties)"),
        estimators={Numbers.kind: "sklearn.linear_model.ElasticNet"},
        seeded=NUMBERS,
        fixed=_UNTIL_CONVERGED | {"l1_ratio": 0.5},
        assemble=_lasso,
        penalty=lambda params, task: _penalty(params, 0.5, "alpha", AUTO),
        tunes_itself=_lasso_is_automatic,
        parameters=(_LASSO_PENALTY, replace(_L1_SHARE, default=0.5, values=(0.9, 0.5, 0.1))),
        tune=("alpha", "l1_ratio"),
        complexity="alpha",
        flexibility=1,
        shortcut=LASSOS,
        seconds=_lasso_seconds,
    ),
    ModelEntry(
        key="polynomial",
        label=N_("Polynomial regression"),
        help=N_("A linear model on powers and products of the columns. For curves in a few columns."),
        sentence=N_("polynomial regression"),
        estimators={
            Classes.kind: "sklearn.linear_model.LogisticRegression",
            Numbers.kind: "sklearn.linear_model.Ridge",
        },
        assemble=_with_powers,
        penalty=lambda params, task: _penalty(params, 0, *(("C", 1.0) if task in CLASSES else ("alpha", 0))),
        parameters=(
            Parameter(
                "degree",
                N_("Polynomial degree"),
                N_("Higher degrees follow more bends, and overfit sooner."),
                "integer",
                2,
                low=1,
                high=30,
                values=(1, 2, 3, 4, 5, 7, 9, 12),
            ),
            replace(PENALTY, default=0.0, tasks=NUMBERS),
            replace(FREEDOM, tasks=CLASSES),
        ),
        tune=("degree",),
        complexity="degree",
        flexibility=3,
        extra_bytes=lambda shape, params: 4 * 8 * shape.rows * _expanded(shape, params).columns,
        seconds=_polynomial_seconds,
    ),
    ModelEntry(
        key="pls",
        equation=always_equation,
        label=N_("Partial least squares (PLS, PLS-DA)"),
        help=N_("A linear model on a few combinations of the columns. For spectra and omics, where many go together."),
        sentence=N_("partial least squares (PLS-DA for classes)"),
        estimators={
            Classes.kind: "cvstudio.estimators.pls.PLSDiscriminant",
            Numbers.kind: "cvstudio.estimators.pls.PLSRegressor",
        },
        tunes_itself=lambda params: True,
        parameters=(
            Parameter(
                "n_components",
                N_("Components (n_components)"),
                N_("More components follow the target more closely, and overfit sooner."),
                "integer",
                AUTO,
                low=1,
                high=1000,
                choices=_CHOSEN,
                values=tuple(range(1, 21)),
            ),
        ),
        advanced=(),
        tune=("n_components",),
        complexity="n_components",
        flexibility=1,
        seconds=lambda shape, params: 0.01 + shape.rows * shape.columns * shape.classes * 5e-7,
    ),
    ModelEntry(
        key="lda",
        equation=always_equation,
        label=N_("Linear discriminant"),
        help=N_("Separates classes by straight boundaries. Steady on small tables."),
        sentence=N_("linear discriminant analysis"),
        estimators={Classes.kind: "sklearn.discriminant_analysis.LinearDiscriminantAnalysis"},
        assemble=_with_shrinkage_solver,
        parameters=(
            Parameter(
                "shrinkage",
                N_("Shrinkage"),
                N_("Larger values trust the relations between columns less."),
                "number",
                NONE,
                high=1,
                choices={NONE: N_("none"), "auto": N_("automatic")},
                values=(1.0, 0.8, 0.6, 0.4, 0.2, 0.1, 0.01),
            ),
        ),
        unweighted=CLASSES,
        tune=("shrinkage",),
        complexity="shrinkage",
        flexibility=1,
        seconds=_least_squares_seconds,
    ),
)
