"""Checks on one model's score, made on request: luck, the method of validation, and optimism."""

from collections.abc import Container

import numpy as np

from cvstudio.analysis.diagnosis.curves import computed
from cvstudio.analysis.results import ModelResult, Request, Results
from cvstudio.analysis.rounding import number_text
from cvstudio.analysis.uncertainty.comparison import SIGNIFICANCE
from cvstudio.analysis.validation.bootstrap_optimism import why_unsuited
from cvstudio.analysis.validation.method_comparison import comparison_fits
from cvstudio.analysis.validation.permutation import PermutationResult
from cvstudio.analysis.workload import model_workload
from cvstudio.i18n import N_, _, ngettext
from cvstudio.report.blocks.chart import Axis, Bars, Chart, Rule
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.blocks.view import Offer, View
from cvstudio.report.pages.method_charts import method_blocks
from cvstudio.report.pages.optimism import optimism_blocks, optimism_offer
from cvstudio.report.sentences.phrases import colour_of, metric_axis, sentences

_PERMUTATIONS = (200, 100, 50)
_PATIENCE_SECONDS = 600  # on one core
_BINS = 40
_SCHEMES = {
    "rows": N_("The target was shuffled among the rows."),
    "whole_groups": N_("Whole groups traded their targets, since all the rows of a group share one."),
    "within_groups": N_("The target was shuffled within each group, and traded between groups of the same size."),
    "time_shifts": N_("The target was shifted in time, which keeps its own pattern."),
}


def reliability_view(results: Results, model: ModelResult, analyses: Container[str] | None = None) -> View:
    """Of these analyses, or else of all."""
    blocks: list[Block] = []
    offers = []
    for analysis, title, offer, shown in (
        ("permutation_test", _("Could the score be luck?"), _permutation_offer, _permutation_blocks),
        ("method_comparison", _("How much does the method matter?"), _method_offer, method_blocks),
        ("optimism", _("Optimism by the bootstrap"), optimism_offer, optimism_blocks),
    ):
        if analyses is not None and analysis not in analyses:
            continue
        if done := computed(results, analysis, model):
            blocks += [Text(str(done.error), title)] if done.error else shown(results, model, done.value, title)
        elif (
            results.complete and not model.is_baseline and not (analysis == "optimism" and why_unsuited(results, model))
        ):
            offers.append(offer(results, model, title))
    return View(blocks, offers=offers)


def _permutation_offer(results: Results, model: ModelResult, title: str) -> Offer:
    fits, seconds = model_workload(results.plan, model.model)
    count = next((count for count in _PERMUTATIONS if count * seconds <= _PATIENCE_SECONDS), _PERMUTATIONS[-1])
    text = _(
        "Validate {model} again {count:,} times with the target mixed up, to see what luck alone scores. "
        "This takes about {fits:,} fits.",
        model=model.name,
        count=count,
        fits=count * fits,
    )
    request = Request("permutation_test", model.id, {"n_permutations": count})
    return Offer(title, text, _("Run a permutation test"), [request])


def _method_offer(results: Results, model: ModelResult, title: str) -> Offer:
    text = _(
        "Validate {model} in other ways and with other seeds, to see how far its score moves. "
        "This takes about {fits:,} fits.",
        model=model.name,
        fits=comparison_fits(results.plan, results.learner(model)),
    )
    return Offer(title, text, _("Compare the methods"), [Request("method_comparison", model.id)])


def _permutation_blocks(results: Results, model: ModelResult, test: PermutationResult, title: str) -> list[Block]:
    plan, count, clear = results.plan, len(test.scores), test.p < SIGNIFICANCE
    p = number_text(test.p, 2) if test.p < 0.01 else f"{test.p:.3f}"
    if 1 / (count + 1) >= SIGNIFICANCE:
        verdict = _("So few cannot tell a real score from a lucky one.")
    elif clear:
        verdict = _("Luck alone is an unlikely explanation. That does not say whether the score is good enough to use.")
    else:
        verdict = _("This test does not show that the model has learnt anything.")
    text = sentences(
        _(
            "With the target mixed up, {model} did at least as well in {as_good:,} of {count:,} tries (p = {p}).",
            model=model.name,
            as_good=test.as_good,
            count=count,
            p=p,
        ),
        verdict,
        _("The p value does not allow for having picked this model from several.")
        if clear and test.p * (len(results.ranked) - 1) >= SIGNIFICANCE
        else "",
        ngettext(
            "{count:,} more try gave no score and does not count.",
            "{count:,} more tries gave no score and do not count.",
            test.failed,
        )
        if test.failed
        else "",
    )
    counts, edges = np.histogram(test.scores, _BINS, (min(*test.scores, test.score), max(*test.scores, test.score)))
    middles, step = (edges[1:] + edges[:-1]) / 2, float(edges[1] - edges[0])
    chart = Chart(
        "permutation_test",
        _("{model} scores better than luck usually does (p = {p})", model=model.name, p=p)
        if clear
        else _("The score of {model} could be luck (p = {p})", model=model.name, p=p),
        sentences(
            _("The bars count the scores on mixed-up targets, and the line is the real score."),
            _(_SCHEMES[test.scheme]),
            _("The search was repeated each time.") if model.model.search else "",
            _("All are out-of-bag scores.") if plan.splitter.method else "",
        ),
        Axis(metric_axis(plan, plan.metric), limits=(edges[0] - 2 * step, edges[-1] + 2 * step)),
        Axis(_("Tries")),
        [
            Bars(middles[counts > 0], counts[counts > 0], "neutral", thickness=0.9 * step),
            Rule("x", test.score, _("Real score: {score}", score=number_text(test.score)), colour_of(model)),
        ],
        Grid(
            [_("From"), _("To"), _("Tries")],
            [[float(edges[place]), float(edges[place + 1]), int(counts[place])] for place in np.flatnonzero(counts)],
        ),
        height=200,
    )
    return [Text(text, title), chart]
