"""Models that follow smooth curves, and choose how closely within their training rows."""

from collections.abc import Mapping
from typing import Any

from cvstudio.catalog.entry import Parameter
from cvstudio.catalog.models.entry import ModelEntry, Shape
from cvstudio.catalog.models.linear import chosen_penalty, chosen_penalty_seconds
from cvstudio.i18n import N_
from cvstudio.targets import CLASSES, NUMBERS, Classes, Numbers, Ordered


def _spline_shape(shape: Shape, params: Mapping[str, Any]) -> Shape:
    """If about half of the columns have enough values to bend."""
    return shape._replace(columns=shape.columns * (2 + params.get("n_knots", 6)) // 2)


def _kernel_shape(shape: Shape, params: Mapping[str, Any]) -> Shape:
    return shape._replace(columns=min(shape.rows, params.get("n_components", 200)))


GAUSSIAN_PROCESS = ModelEntry(
    key="gaussian_process",
    label=N_("Gaussian process"),
    help=N_("A smooth surface that learns how much each column counts."),
    sentence=N_("a Gaussian process with automatic relevance determination"),
    estimators={Numbers.kind: "cvstudio.estimators.gaussian_process.GaussianProcess"},
    seeded=NUMBERS,
    advanced=(),
    flexibility=5,
    extra_bytes=lambda shape, params: 8000 * shape.rows,
    seconds=lambda shape, params: 0.025 * min(1, shape.rows / 250) ** 2 + shape.rows * 8e-6,
)

SMOOTH_MODELS = (
    ModelEntry(
        key="splines",
        label=N_("Additive splines"),
        help=N_("Adds up one smooth curve for each column. Follows bends, and is still easy to explain."),
        sentence=N_("an additive model of splines"),
        penalty=lambda params, task: chosen_penalty(l1_share=0),
        estimators={
            Classes.kind: "cvstudio.estimators.smooth.SplineClassifier",
            Ordered.kind: "cvstudio.estimators.smooth.SplineOrdinal",
            Numbers.kind: "cvstudio.estimators.smooth.SplineRegressor",
        },
        tunes_itself=lambda params: True,
        parameters=(
            Parameter(
                "n_knots",
                N_("Knots (n_knots)"),
                N_("More knots let each curve bend more often."),
                "integer",
                6,
                low=2,
                high=100,
                values=(2, 3, 4, 6, 10, 16),
            ),
            Parameter(
                "curvature",
                N_("Freedom to bend (curvature)"),
                N_("Larger values penalise bends less, compared with straight lines."),
                "number",
                2.0,
                high=1e6,
                values=(0.5, 2.0, 8.0),
                log=True,
            ),
        ),
        advanced=(),
        tune=("n_knots", "curvature"),
        complexity="n_knots",
        flexibility=2,
        extra_bytes=lambda shape, params: 64 * shape.rows * _spline_shape(shape, params).columns,
        seconds=lambda shape, params: shape.columns * 2e-4 + chosen_penalty_seconds(_spline_shape(shape, params)),
    ),
    ModelEntry(
        key="kernel",
        label=N_("Kernel model"),
        help=N_("A smooth surface through similar rows, like a support vector machine's, but quick on any table."),
        sentence=N_("a radial kernel model by Nyström's method"),
        penalty=lambda params, task: chosen_penalty(l1_share=0),
        estimators={
            Classes.kind: "cvstudio.estimators.smooth.KernelClassifier",
            Ordered.kind: "cvstudio.estimators.smooth.KernelOrdinal",
            Numbers.kind: "cvstudio.estimators.smooth.KernelRegressor",
        },
        seeded=CLASSES + NUMBERS,
        tunes_itself=lambda params: True,
        parameters=(
            Parameter(
                "sharpness",
                N_("Sharpness of the kernel"),
                N_("Larger values let single rows bend the boundary."),
                "number",
                0.5,
                low=1e-9,
                values=(0.05, 0.15, 0.5, 1.5, 5.0),
                log=True,
            ),
            Parameter(
                "n_components",
                N_("Reference rows (n_components)"),
                N_("Rows are compared with this many training rows. More capture more detail, and take longer."),
                "integer",
                200,
                low=1,
                high=10_000,
                values=(50, 200, 500),
                log=True,
            ),
        ),
        advanced=(
            Parameter(
                "landmarks",
                N_("Reference points (landmarks)"),
                N_("Synthetic points are spread like the training rows, so that the model holds none of those."),
                "choice",
                "rows",
                choices={"rows": N_("training rows"), "synthetic": N_("synthetic points")},
                values=("rows", "synthetic"),
            ),
            Parameter(
                "relevance",
                N_("Weight of relevant columns (relevance)"),
                N_("At 0, all columns count alike. Larger values favour those that a few random trees rely on."),
                "number",
                0.0,
                high=2,
                values=(0.0, 0.25, 0.5),
            ),
        ),
        tune=("sharpness",),
        complexity="sharpness",
        flexibility=5,
        extra_bytes=lambda shape, params: 32 * shape.rows * _kernel_shape(shape, params).columns,
        seconds=lambda shape, params: 0.002 + 1.5 * chosen_penalty_seconds(_kernel_shape(shape, params)),
    ),
)
