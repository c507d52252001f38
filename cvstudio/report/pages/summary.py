"""The Summary page: the verdict, what to know before trusting it, and the main pictures."""

from dataclasses import replace
from itertools import islice

from cvstudio.analysis.results import Results
from cvstudio.report.blocks.document import Block
from cvstudio.report.blocks.view import Chosen, View
from cvstudio.report.pages.folds import fold_map
from cvstudio.report.pages.learning import learning_chart
from cvstudio.report.pages.scores import comparison_chart, score_table
from cvstudio.report.sentences.next_steps import next_steps
from cvstudio.report.sentences.verdict import verdict

_MOST_FINDINGS_ON_TOP = 3


def summary_view(results: Results, chosen: Chosen) -> View:
    metric = results.plan.metric
    # The verdict itself says when nothing beats the baseline.
    important = (one for one in results.findings if one.severity != "note" and one.code != "no_better_than_baseline")
    urgent = list(islice(important, _MOST_FINDINGS_ON_TOP))
    urgent += [one for one in results.findings if one.code.startswith("harder_")]  # the answer to a button
    blocks: list[Block] = [replace(verdict(results), actions=next_steps(results)), *urgent]
    curves = (learning_chart(results, model) for model in results.ranked)
    curve = next((chart for chart in curves if chart), None)
    if results.models:
        blocks.append(comparison_chart(results, metric))
    folds = fold_map(results.plan, narrow=curve is not None)
    blocks += [folds, replace(curve, narrow=True, height=folds.height)] if curve else [folds]
    if results.models:
        blocks.append(score_table(results, metric, times=False))
    return View([*blocks, *(finding for finding in results.findings if finding not in urgent)])
