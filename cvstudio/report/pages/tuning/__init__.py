"""The Tuning page: what a search tried and what it chose."""

from collections.abc import Sequence

from cvstudio.analysis.diagnosis.axes import training_rows
from cvstudio.analysis.results import Results
from cvstudio.catalog.searches import SEARCHES
from cvstudio.errors import Mend
from cvstudio.i18n import _, message
from cvstudio.planning.models.spaces import widened
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.view import Chosen, View, pick, pick_model
from cvstudio.report.pages.tuning.candidates import MOST_LISTED, Tuned, candidate_table
from cvstudio.report.pages.tuning.charts import choices_chart, heat_map, rounds_chart, value_chart
from cvstudio.report.sentences.phrases import sentences
from cvstudio.report.sentences.settings import settings_phrase
from cvstudio.study import Param


def _tuned(results: Results) -> list[Tuned]:
    return [
        Tuned(results, model, model.model.search, model.search)
        for model in results.models
        if model.model.search and model.search
    ]


def tuning_view(results: Results, chosen: Chosen) -> View:
    searches = {tuned.model.id: tuned for tuned in _tuned(results)}
    if not searches:
        text = _("Press Tune beside a model and run again. Its best settings are then searched for inside each split.")
        return View([Text(text, _("No model was tuned"))])
    control, model = pick_model(results, chosen, [tuned.model for tuned in searches.values()])
    tuned, controls = searches[model.id], [control]
    names = tuned.names
    if len(names) > 1:
        controls.append(pick("parameter", _("Setting"), [(name, tuned.label(name)) for name in names], chosen))
        names = sorted(names, key=lambda name: name != controls[1].value)
    if len(names) > 2:
        controls.append(pick("against", _("Against"), [(name, tuned.label(name)) for name in names[1:]], chosen))
        names = [names[0], str(controls[2].value)]
    return View([*_blocks(tuned, names), candidate_table(results, model, MOST_LISTED)], controls)


def tuning_blocks(results: Results) -> list[Block]:
    return [block for tuned in _tuned(results) for block in _blocks(tuned, tuned.names[:2])]


def _blocks(tuned: Tuned, names: Sequence[str]) -> list[Block]:
    best = tuned.found.best
    if best is None:
        return [Text(str(tuned.model.error or ""), _("{model}: no candidate has a score", model=tuned.model.name))]
    how = (
        _(
            "The search was repeated inside every split, so the model's score is not flattered by it. The scores "
            "here come from one more search on all the development rows."
        )
        if tuned.search.nested
        else _("The candidates were scored on the study's own splits, so the winner's score is a little flattered.")
    )
    if tuned.results.plan.metric.is_root:
        how = sentences(how, _("They are means of the splits' roots, which run lower than the study's own score."))
    settings = settings_phrase(tuned.results.plan, tuned.model.model, best)
    blocks: list[Block] = [
        Text(how, _("{model}: the search chose {settings}", model=tuned.model.name, settings=settings))
    ]
    blocks += _edges(tuned, best)
    if SEARCHES[str(tuned.search.kind)].halving:
        blocks.append(rounds_chart(tuned))
    if tuned.comparable and len(names) == 2 and not any(map(tuned.is_drawn, names)):
        blocks.append(heat_map(tuned, *names))
    if tuned.comparable:
        blocks.append(value_chart(tuned, names[0], best))
    if sum(choice is not None for choice in tuned.found.chosen_by_split) > 1:
        blocks.append(choices_chart(tuned, names[0]))
    return blocks


def _edges(tuned: Tuned, best: dict[str, Param]) -> list[Block]:
    plan, blocks = tuned.results.plan, list[Block]()
    rows = training_rows(plan)
    for name, values in (tuned.search.space or {}).items():
        if wider := widened(tuned.model.model.kind, plan.task.kind, name, values, best[name], rows):
            models = [model.written() for model in plan.written.models or ()]
            models[tuned.model.place]["search"]["space"] = {**(tuned.search.space or {}), name: wider}
            text = _(
                "The best value, {value}, is at the edge of what was tried, so a better one may lie beyond.",
                value=tuned.text(name, best[name]),
            )
            blocks.append(Text(text, tuned.label(name), actions=[Mend(message("Widen the range"), {"models": models})]))
    return blocks
