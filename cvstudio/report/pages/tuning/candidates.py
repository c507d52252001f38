"""A search's candidates, sorted by value for the charts and by score for the table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvstudio.analysis.results import Candidate, ModelResult, Results, SearchResult
from cvstudio.i18n import _
from cvstudio.report.blocks.chart import Axis
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.sentences.phrases import metric_label, value_text
from cvstudio.report.sentences.settings import setting_label, setting_text
from cvstudio.study import Param, Range, Search

MOST_LISTED = 500


@dataclass(frozen=True)
class Tuned:
    results: Results
    model: ModelResult
    search: Search
    found: SearchResult

    @property
    def names(self) -> list[str]:
        return list(self.search.space or ())

    @cached_property
    def comparable(self) -> list[Candidate]:
        """Those scored with equal resources: all of them, or a halving search's first round."""
        return [one for one in self.found.candidates if one.round == 0 and one.mean is not None]

    def label(self, name: str) -> str:
        return setting_label(self.results.plan, self.model.model, name)

    def text(self, name: str, value: Param) -> str:
        return setting_text(self.results.plan, self.model.model, name, value)

    def is_drawn(self, name: str) -> bool:
        return isinstance((self.search.space or {})[name], Range)

    def texts(self, name: str) -> list[str]:
        """The values tried, in order."""
        values = (self.search.space or {})[name]
        tried = [one.params[name] for one in self.found.candidates] if isinstance(values, Range) else values
        ordered = sorted(tried, key=lambda value: (0, value) if isinstance(value, int | float) else (1, 0))
        return list(dict.fromkeys(self.text(name, value) for value in ordered))

    def best_for(self, *names: str) -> dict[tuple[str, ...], Candidate]:
        """The best candidate at each value, or pair of values."""
        ranked = sorted(self.comparable, key=lambda one: self.results.plan.metric.oriented(one.mean))
        return {tuple(self.text(name, one.params[name]) for name in names): one for one in ranked}

    @property
    def axis(self) -> Axis:
        return Axis(metric_label(self.results.plan, self.results.plan.metric))


def candidate_table(results: Results, model: ModelResult, most: int | None = None) -> Grid:
    metric, tried = results.plan.metric, model.search.candidates if model.search else []
    ranked = sorted(tried, key=lambda one: (-one.round, np.inf if one.mean is None else -metric.oriented(one.mean)))
    names = list(tried[0].params) if tried else []
    halving, failures = any(one.resource for one in tried), any(one.error for one in tried)

    def cell(name: str, value: Param) -> Cell:
        """The whole table is for a spreadsheet, and has the values as a study file takes them."""
        if most is not None:
            return setting_text(results.plan, model.model, name, value)
        return value if isinstance(value, int | float) and not isinstance(value, bool) else value_text(value)

    cells: list[list[Cell]] = [
        [
            *([one.round + 1] if halving else []),
            *(cell(name, one.params[name]) for name in names),
            one.mean,
            one.sd,
            *([str(one.error or "")] if failures else []),
        ]
        for one in ranked[:most]
    ]
    return Grid(
        [
            *([_("Round")] if halving else []),
            *(names if most is None else [setting_label(results.plan, model.model, name) for name in names]),
            metric_label(results.plan, metric),
            _("SD"),
            *([_("Failure")] if failures else []),
        ],
        cells,
        _("Candidates: {model}", model=model.name),
        _("The best {shown:,} of {count:,} are listed.", shown=len(cells), count=len(tried))
        if len(cells) < len(tried)
        else _("The last round comes first, and within each round the best.")
        if halving
        else _("Best first."),
        highlight=0 if model.search and model.search.best else None,
    )
