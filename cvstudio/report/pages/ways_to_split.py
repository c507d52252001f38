"""The page that validates one model in other ways, to show how much the way of splitting matters."""

from dataclasses import replace

from cvstudio.analysis.diagnosis.curves import computed
from cvstudio.analysis.results import Results
from cvstudio.report.blocks.view import Chosen, View, pick_model
from cvstudio.report.pages.builder import fit_seconds
from cvstudio.report.pages.reliability import reliability_view


def ways_to_split_view(results: Results, chosen: Chosen) -> View:
    models = [one for one in results.ranked if not one.is_baseline] or results.ranked
    # The comparison takes hundreds of fits, and any model shows the lesson.
    quickest = min(models, key=lambda one: fit_seconds(results, one))
    is_picked = any(one.id == chosen.get("model") for one in models)
    compared = [one for one in models if computed(results, "method_comparison", one)]
    control, model = pick_model(results, chosen if is_picked else {"model": (compared or [quickest])[0].id}, models)
    return replace(reliability_view(results, model, ["method_comparison"]), controls=[control])
