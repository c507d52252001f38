"""The chosen model's decision curve beside those of the existing scores, which is what it has to beat."""

from cvstudio.analysis.external.cohorts import tested_cohorts
from cvstudio.analysis.results import Results
from cvstudio.i18n import _
from cvstudio.report.blocks.chart import Chart
from cvstudio.report.pages.predictions import pick_class
from cvstudio.report.pages.predictions.probabilities import curve_charts
from cvstudio.report.pages.predictions.series import Scene, Series, validation_series
from cvstudio.report.sentences.phrases import colour_of

AGAINST_EXISTING = "existing_decision_curves"


def against_existing(results: Results) -> list[Chart]:
    """On all the test rows once they are revealed, and until then on validation rows."""
    plan, model = results.plan, results.chosen
    if model is None or model.is_baseline or not results.competitors:
        return []
    models = [model, *results.competitors]
    if tested := tested_cohorts(results):
        rows = tested[-1]
        series = [
            Series(one.name, colour_of(one), rows.as_one_split(one.id), rows.scores[one.id])
            for one in models
            if one.id in rows.scores
        ]
        about = _("{model} and the existing scores, on all the test rows.", model=model.name)
    else:
        series = [validation_series(plan, one) for one in models]
        about = _("{model} and the existing scores, on validation rows.", model=model.name)
    scene = Scene(plan, series, about, "existing_{}", pick_class(results, {})[1])
    return [chart for chart in curve_charts(scene) if chart.key == AGAINST_EXISTING]
