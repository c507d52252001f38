"""For the test rows, all that the Predictions page shows for validation rows."""

from dataclasses import replace

from cvstudio.analysis.external.cohorts import Tested, each_file, tested_cohorts
from cvstudio.analysis.predictions.cases import as_seen_in
from cvstudio.analysis.predictions.horizons import tested_horizons
from cvstudio.analysis.predictions.subgroups import SubgroupsResult, each_subgroup, overall_scores, subgroup_columns
from cvstudio.analysis.predictions.threshold import cut_off_scores
from cvstudio.analysis.results import ModelResult, Results
from cvstudio.i18n import _
from cvstudio.report.blocks.document import Block
from cvstudio.report.blocks.view import Chosen, View, pick, pick_column, pick_model
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.final_test.scores import models_in
from cvstudio.report.pages.predictions import pick_class
from cvstudio.report.pages.predictions.by_column import subgroup_blocks
from cvstudio.report.pages.predictions.calibration import calibration_grid
from cvstudio.report.pages.predictions.follow_up import risk_group_charts
from cvstudio.report.pages.predictions.horizons import horizon_blocks
from cvstudio.report.pages.predictions.mistakes import class_grid, confusion_chart
from cvstudio.report.pages.predictions.probabilities import curve_charts
from cvstudio.report.pages.predictions.residuals import residual_charts
from cvstudio.report.pages.predictions.series import Scene, Series
from cvstudio.report.pages.predictions.thresholds import cut_off_grid
from cvstudio.report.sentences.cut_off import cut_off_sentence
from cvstudio.report.sentences.phrases import colour_of, sentences


class Details:
    """Of a revealed test, for the model, the class and the subgroups that are chosen."""

    def __init__(self, results: Results, chosen: Chosen) -> None:
        self._results, self._plan, self._chosen = results, results.plan, chosen
        self._tested = tested_cohorts(results)
        self._models = models_in(results, self._tested[0])
        which_model, self._model = pick_model(results, chosen, self._models)
        which_class, self._label = pick_class(results, chosen)
        self._controls = [which_model, *which_class]
        self._subject = Subject(results, self._model, self._plan.metric)

    def across_cohorts(self) -> list[Block]:
        """The headline model's curves laid over one another."""
        cohorts, model = each_file(self._tested), self._models[0]
        if len(cohorts) == 1 or model.is_baseline:
            return []
        series = [
            Series(one.name, place, one.as_one_split(model.id), one.scores[model.id])
            for place, one in enumerate(cohorts)
            if len(one.rows)
        ]
        about = _("{model} in each external cohort.", model=model.name)
        scene = Scene(self._plan, series, about, "test_{}_cohorts", self._label)
        return [*curve_charts(scene), *calibration_grid(scene, _("Cohort"))]

    def each_cohort(self) -> list[Block]:
        blocks: list[Block] = []
        for place in range(len(each_file(self._tested))):
            blocks += [*self._of_cohort(place), *self._subgroups(place).blocks]
        return blocks

    def view(self) -> View:
        options = [(place, one.name) for place, one in enumerate(self._tested)]
        which_cohort = pick("cohort", _("Cohort"), options, self._chosen)
        place = int(which_cohort.value)
        blocks, subgroups = self._of_cohort(place), self._subgroups(place)
        controls = [one for one in (which_cohort, *self._controls) if len(one.options) > 1]
        controls += [replace(one, before=len(blocks)) for one in subgroups.controls]
        return View([*blocks, *subgroups.blocks], controls)

    def _about(self, cohort: Tested) -> str:
        if self._plan.test_table:
            return _("{model} in the external cohort “{cohort}”.", model=self._model.name, cohort=cohort.name)
        return _("{model} on the test rows.", model=self._model.name)

    def _key_pattern(self, place: int) -> str:
        return f"test_{{}}_cohort_{place + 1}" if len(self._tested) > 1 else "test_{}"

    def _of_cohort(self, place: int) -> list[Block]:
        plan, cohort, pattern = self._plan, self._tested[place], self._key_pattern(place)
        if not len(cohort.rows):
            return []

        def series(model: ModelResult) -> Series:
            return Series(model.name, colour_of(model), cohort.as_one_split(model.id), cohort.scores[model.id])

        own = Scene(plan, [series(self._model)], self._about(cohort), pattern, self._label)
        about = _("The models in the external cohort “{cohort}”.", cohort=cohort.name)
        every = own._replace(
            series=[series(model) for model in self._models if not model.is_baseline],
            about=about if plan.test_table else _("The models on the test rows."),
        )
        return [
            *self._by_kind(own, cohort),
            *(() if self._model.is_baseline else curve_charts(own)),
            *(curve_charts(every) if len(every.series) > 1 else ()),
            *calibration_grid(every, _("Model")),
        ]

    def _by_kind(self, scene: Scene, cohort: Tested) -> list[Block]:
        task, subject, (_name, _colour, predictions, scores, _splits) = self._plan.task, self._subject, scene.series[0]
        if task.target.is_amount:
            return residual_charts(scene)
        if task.target.is_censored:
            if self._model.is_baseline:
                return []
            return [
                *risk_group_charts(scene.key("risk_groups"), self._plan, predictions, scene.about),
                *horizon_blocks(scene, tested_horizons(cohort, self._model.id), scene.key("horizons_{}")),
            ]
        caption = sentences(scene.about, cut_off_sentence(task))
        confusion = replace(confusion_chart(subject, predictions), key=scene.key("confusion_matrix"), caption=caption)
        if task.positive is None:
            reading = _("Each class against the rest. An empty cell is undefined.")
            return [confusion, replace(class_grid(subject, predictions), caption=sentences(scene.about, reading))]
        rates = cut_off_scores(as_seen_in(task, predictions.rows), predictions.scored, (), scores)
        grid = replace(cut_off_grid(subject, rates, scene.about), key=scene.key("cut_off"))
        return [grid, confusion]

    def _subgroups(self, place: int) -> View:
        plan, cohort, is_blind = self._plan, self._tested[place], self._model.is_baseline
        columns = [name for name in subgroup_columns(plan) if plan.task.frame[name].iloc[cohort.rows].nunique() > 1]
        if not columns:
            return View([])
        control = pick_column("subgroup", _("Subgroups by"), columns, self._chosen)
        predictions, column = cohort.as_one_split(self._model.id), str(control.value)
        parts = list(each_subgroup(plan, predictions, column, [plan.metric], is_blind))
        found = SubgroupsResult(column, parts, overall_scores(predictions, [plan.metric], is_blind))
        key = self._key_pattern(place).format("subgroups")
        return View(subgroup_blocks(self._subject, found, self._about(cohort), key), [control])
