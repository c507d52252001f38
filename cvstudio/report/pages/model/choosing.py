"""A regression that chooses its own columns: the buttons that add one, and how it chose."""

import numpy as np

from cvstudio.analysis.model.coefficients import CoefficientsResult
from cvstudio.analysis.model.needed_columns import refitting_mends
from cvstudio.analysis.rounding import number_text
from cvstudio.engine.extras import LassoChoice
from cvstudio.i18n import _
from cvstudio.naming import column_label
from cvstudio.report.blocks.chart import Axis, Chart, Line
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.model.needed_columns import marked_penalties, path_chart
from cvstudio.report.sentences.phrases import colour_of, p_text, sentences, top_listed

_MOST_SCREENED = 60


def refitting_offer(subject: Subject) -> list[Block]:
    text = _(
        "Either button adds one model that chooses its columns, and then fits an ordinary regression on them. The "
        "choice is repeated within each split, so its score is honest, as that of columns picked by hand is not."
    )
    mends = refitting_mends(subject.results, subject.model)
    return [Text(text, _("Choose columns, then refit"), actions=mends)] if mends else []


def choice_blocks(subject: Subject, found: CoefficientsResult) -> list[Block]:
    if found.choice is None:
        return []
    if found.choice.lasso:
        return _lasso_blocks(subject, found.choice.lasso)
    task, screened = subject.results.plan.task, found.choice.screened
    kept = {task.inputs[place].column for place in np.flatnonzero(found.equation.given)}
    names = sorted(screened, key=lambda name: (name not in kept, screened[name]))[: max(_MOST_SCREENED, len(kept))]
    caption = sentences(
        _(
            "A column was kept if a regression on it alone gave p below {limit:g}. A category has one test for all "
            "its levels.",
            limit=subject.model.model.screen_p,
        ),
        _always_kept(subject),
        top_listed(names, screened),
    )
    cells = [[column_label(name), p_text(screened[name]), _("yes") if name in kept else _("no")] for name in names]
    headers = [_("Column"), _("p"), _("Kept")]
    return [Grid(headers, [*map(list, cells)], _("The screening"), caption, key=subject.key("screening"))]


def _always_kept(subject: Subject) -> str:
    return _("A column with a spline or an interaction is always kept.") * bool(subject.model.model.shaped_columns)


def _lasso_blocks(subject: Subject, lasso: LassoChoice) -> list[Block]:
    task, header, penalties = subject.results.plan.task, _("Penalty (λ)"), lasso.penalties.tolist()
    active, rules = lasso.weights.any(axis=0), marked_penalties(penalties, lasso.best, lasso.simplest)
    used = lasso.simplest if subject.model.model.choose == "lasso_1se" else lasso.best
    caption = sentences(
        _(
            "{model} has the columns that are left at λ = {penalty}. Every line is on a standardised scale, and a "
            "category may have several.",
            model=subject.model.name,
            penalty=number_text(penalties[used]),
        ),
        _always_kept(subject),
    )
    columns = [task.inputs[place].column for place in lasso.inputs[active]]
    path = path_chart(subject.key("choice_path"), caption, penalties, columns, lasso.weights[:, active], rules)
    label = _("Mean squared error") if task.target.is_amount else _("Mean deviance")
    band = lasso.deviances - lasso.errors, lasso.deviances + lasso.errors
    validation = Chart(
        subject.key("choice_validation"),
        _("How the lasso's penalty was chosen"),
        _(
            "From {splits} inner splits of the development rows; lower is better. The band is one standard error, and "
            "“1 SE” marks the strongest penalty within that of the best.",
            splits=lasso.splits,
        ),
        Axis(header, scale="log"),
        Axis(label),
        [Line(penalties, lasso.deviances, colour_of(subject.model), band=band, markers=True), *rules],
        Grid([header, label, _("Standard error")], np.c_[penalties, lasso.deviances, lasso.errors].tolist()),
        narrow=True,
    )
    return [path, validation]
