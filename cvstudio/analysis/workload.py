"""How much a plan will cost, before it runs."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cvstudio.analysis.diagnosis.folds import USUAL_SPLITS
from cvstudio.analysis.validation.method_comparison import comparison_fits
from cvstudio.catalog.learner import Learner
from cvstudio.catalog.searches import SEARCHES
from cvstudio.data.task import Task
from cvstudio.engine.costs import estimated_seconds, family_seconds, preparation_seconds
from cvstudio.planning.models.lineup import is_analysed
from cvstudio.planning.models.spaces import strategy_for
from cvstudio.planning.plan import Plan
from cvstudio.planning.splitting.policy import inner_splits
from cvstudio.script_library.strategies import SearchSize
from cvstudio.study import Analyses, Analysis, ComplexityCurve, MethodComparison, Model, PermutationTest, Search

_FITS_PER_SPLIT = {
    "learning_curve": 1.6,
    "iteration_curve": 2,
    "importance": 2,
    "tuned_threshold": 6,
    "subgroups": 0,
    "decision_regions": 0.1,
    "coefficients": 0.1,
    "decision_tree": 0.1,
    "member_weights": 0.2,
    "column_counts": 6,
}
_CURVE_POINTS = 7
_MOST_CANDIDATES_COSTED = 200
_USUAL_PROBE_SECONDS = 0.0008  # on the machine that the catalog's times come from


class Workload(NamedTuple):
    fits: int
    seconds: float  # on one core, unless more were named


@cache
def machine_slowness() -> float:
    """How much longer than the catalog says a fit takes here. It is for times shown, never for choices."""
    values = np.random.default_rng(0).normal(size=(300, 20))

    def probe() -> float:
        started = time.perf_counter()
        for _round in range(30):
            sum(np.exp(np.sort(values, axis=0)).sum(axis=1).tolist())
        return time.perf_counter() - started

    return min(probe() for _try in range(5)) / _USUAL_PROBE_SECONDS


def model_workload(plan: Plan, model: Model) -> Workload:
    learner, search, splits = Learner.of(model, plan.study), model.search, len(plan.splits)
    rows = _training_rows(plan)
    if search is None:
        return Workload(splits, splits * _seconds(plan.task, [learner], rows))
    inner, inner_rows = splits, rows
    if search.nested:
        cuts = inner_splits(plan.task, plan.development, learner.seed, search.splitter)
        inner, inner_rows = len(cuts), rows * len(cuts[len(cuts) // 2].train) // len(plan.development)
    size = SearchSize(rows, inner, len(plan.task.target.stratum_names) or 1)
    variants, tried, rounds = _search_cost(search, learner, size)
    searches = inner * (splits + 1 if search.nested else 1)
    winners = splits * sum(estimated_seconds(plan.task, variant, rows) for variant in variants) / len(variants)
    return Workload(splits + searches * tried, winners + searches * rounds * _seconds(plan.task, variants, inner_rows))


def _search_cost(search: Search, learner: Learner, size: SearchSize) -> tuple[list[Learner], int, float]:
    """Some typical candidates, how many are tried in all, and how many times the typical ones' cost that is."""
    entry = SEARCHES[str(search.kind)]
    # Any search that draws candidates costs about what a random one does, which needs no other library.
    strategy = strategy_for(replace(search, kind="random") if entry.packages else search, size, learner.seed)
    variants: list[Learner] = []
    tried, fits = 0, 0.0
    while asked := strategy.ask():
        free = [{name: one[name] for name in search.space or ()} for one in asked.candidates[:_MOST_CANDIDATES_COSTED]]
        variants = variants or [learner.with_settings(one) for one in free]
        share = asked.share or (asked.resource or 1) / (search.max_resources or 1)
        tried, fits = tried + len(asked.candidates), fits + share * len(asked.candidates)
        strategy.tell(asked, np.zeros(len(asked.candidates)))
    return variants, tried, fits / len(variants)


def workload(plan: Plan, workers: int = 1) -> Workload:
    """The models' fits, and the time for them and for the study's analyses."""
    rows, loads = _training_rows(plan), [model_workload(plan, model) for model in plan.models]
    one_fit = [estimated_seconds(plan.task, Learner.of(model, plan.study), rows) for model in plan.models]
    preparing = len(plan.splits) * preparation_seconds(plan.task, plan.study.prepare, rows)
    # However many workers there are, the slowest fit takes its time.
    seconds = max((sum(load.seconds for load in loads) + preparing) / workers, *one_fit)
    for name, settings in (plan.study.analyses or Analyses()).wanted.items():
        if places := [
            place
            for place, model in enumerate(plan.models)
            if is_analysed(model, plan.namesake_numbers[place], settings)
        ]:
            count, fit = len(places), fmean(one_fit[place] for place in places)
            if settings.best_only:  # the winner is not known yet, but is the slowest model about half of the time
                count, fit = 1, (fit + max(one_fit[place] for place in places)) / 2
            if isinstance(settings, PermutationTest):
                each = settings.n_permutations * fmean(loads[place].seconds for place in places)
            elif isinstance(settings, MethodComparison):
                each = fit * comparison_fits(plan, Learner.of(plan.models[places[0]], plan.study), settings.seeds)
            else:
                each = fit * _refits(name, settings, len(plan.splits))
            seconds += max(count * each / workers, min(each / 2, fit))
    return Workload(sum(load.fits for load in loads), seconds)


def _refits(name: str, settings: Analysis, splits: int) -> float:
    """About how many of a model's full fits an analysis costs."""
    points = (len(settings.values or ()) or _CURVE_POINTS) if isinstance(settings, ComplexityCurve) else 1
    if rounds := getattr(settings, "rounds", None):
        return rounds * points
    return min(splits, USUAL_SPLITS) * points * _FITS_PER_SPLIT.get(name, 1)


def _training_rows(plan: Plan) -> int:
    return sum(len(split.train) for split in plan.splits) // len(plan.splits)


def _seconds(task: Task, learners: Sequence[Learner], rows: int) -> float:
    """To fit them all on one split, sharing what they can."""
    families = defaultdict(list)
    for learner in learners:
        families[learner.shortcut, learner.prepare, learner.family_key].append(estimated_seconds(task, learner, rows))
    return sum(family_seconds(shortcut, seconds) for (shortcut, *_key), seconds in families.items())
