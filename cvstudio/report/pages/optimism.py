"""Harrell's correction for optimism: the offer, and its table."""

from cvstudio.analysis.results import ModelResult, Request, Results
from cvstudio.analysis.rounding import number_text
from cvstudio.analysis.validation.bootstrap_optimism import Corrected, OptimismResult
from cvstudio.i18n import _
from cvstudio.report.blocks.document import Block
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.blocks.view import Offer
from cvstudio.report.sentences.phrases import metric_label, sentences
from cvstudio.study import Optimism


def optimism_offer(results: Results, model: ModelResult, title: str) -> Offer:
    text = _(
        "Refit {model} on {count:,} bootstrap samples, to see how much better it does on its own rows than on others.",
        model=model.name,
        count=Optimism().rounds,
    )
    return Offer(title, text, _("Correct for optimism"), [Request("optimism", model.id)])


def optimism_blocks(results: Results, model: ModelResult, found: OptimismResult, title: str) -> list[Block]:
    plan = results.plan
    lines = [(metric_label(plan, one), found.by_metric[one.key]) for one in plan.metrics]
    lines += [] if found.slope is None else [(_("Calibration slope"), Corrected(found.apparent_slope, found.slope))]
    cells: list[list[Cell]] = [[name, number_text(one.apparent), number_text(one.corrected)] for name, one in lines]
    caption = sentences(
        _(
            "{model}. The apparent figure is on the rows that it was fitted on. The correction is the mean, over "
            "{count:,} bootstrap samples, of how much better a refit did on its sample than on all development rows.",
            model=model.name,
            count=found.rounds,
        ),
        _("With few rows for each candidate parameter it takes too little off, so validation gives the main estimate."),
        _("It does not allow for having picked this model from several.")
        * (sum(not one.is_baseline for one in results.ranked) > 1),
    )
    return [Grid([_("Metric"), _("Apparent"), _("Corrected")], cells, title, caption, key="optimism")]
