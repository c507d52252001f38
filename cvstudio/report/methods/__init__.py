"""The methods, which describe what really ran, in short paragraphs. All of their prose is in this package."""

from typing import NamedTuple

from cvstudio.analysis.results import Results
from cvstudio.engine.versions import reported_versions
from cvstudio.i18n import _, listing
from cvstudio.project.options import ReportOptions
from cvstudio.report.blocks.document import Block, References, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.methods import (
    analyses,
    clinical,
    data,
    design,
    forecast,
    models,
    regression,
    statistics,
    table,
    tuning,
)
from cvstudio.report.methods.follow_up import follow_up_statistics
from cvstudio.report.methods.references import Citations
from cvstudio.report.methods.sampling import sampling_sentences
from cvstudio.report.methods.settings import settings_grids
from cvstudio.report.sentences.cut_off import cut_off_sentence
from cvstudio.report.sentences.phrases import sentences


class Methods(NamedTuple):
    """Paragraphs by subject, in the order in which their sources are numbered. Each subject's first has its title."""

    data: list[Text]
    measures: list[Text]
    size: list[Text]
    development: list[Text]
    validation: list[Text]
    analysis: list[Text]
    details: list[Text]  # more than most readers want in a paper's main text
    settings: list[Grid]
    references: References


def methods_of(results: Results, options: ReportOptions) -> Methods:
    plan, cite = results.plan, Citations()
    return Methods(
        _subject(
            _("Data and participants") if options.manuscript else _("Data"),
            [*data.source_sentences(plan), *data.cleaning_sentences(plan)],
            sampling_sentences(results),
        ),
        _subject(
            _("Outcome and predictors"),
            data.outcome_sentences(results, cite),
            (forecast if plan.task.calendar else data).predictor_sentences(plan),
        ),
        _subject(
            _("Sample size and missing data"),
            forecast.size_sentences(plan) if plan.task.calendar else data.size_sentences(results, options, cite),
            [] if plan.task.calendar else data.gap_sentences(results),
            *regression.gap_paragraphs(results, cite),
        ),
        _subject(
            _("Model development"),
            [*table.word_sentences(results), *table.spectrum_sentences(results)],
            [] if plan.task.calendar else design.preparation_sentences(plan),
            models.lineup_sentences(results),
            [*models.handling_sentences(results, cite), *clinical.own_column_sentences(results)],
            *regression.term_paragraphs(results, cite),
            forecast.model_sentences(results) if plan.task.calendar else [],
            tuning.tuning_sentences(results, cite),
        ),
        _subject(
            _("Validation"),
            [
                *design.splitting_sentences(plan),
                *(forecast.validation_sentences(plan) if plan.task.calendar else ()),
                *statistics.scoring_sentences(results, cite),
                *clinical.choice_sentences(results),
                *analyses.validation_sentences(results, cite),
            ],
            clinical.final_test_sentences(results, cite),
        ),
        _subject(
            _("Statistical analysis"),
            analyses.characteristics_sentences(plan, options),
            follow_up_statistics(results, cite) if plan.task.target.is_censored else [],
            [
                *(() if plan.task.calendar else clinical.performance_sentences(results, cite)),
                cut_off_sentence(plan.task),
                *table.cost_sentences(results),
            ],
            [*statistics.summary_sentences(results), *clinical.comparison_sentences(results, cite)],
            analyses.model_sentences(results, cite),
            _software(results, cite),
        ),
        _subject(
            _("Intervals and tests"),
            *statistics.uncertainty_paragraphs(results, cite),
            clinical.calibration_test_sentences(results),
        ),
        settings_grids(results),
        cite.references(),
    )


def methods_blocks(results: Results, options: ReportOptions) -> list[Block]:
    methods = methods_of(results, options)
    return [*(block for subject in methods[:-1] for block in subject), methods.references]


def _subject(title: str, *paragraphs: list[str]) -> list[Text]:
    texts = filter(None, (sentences(*paragraph) for paragraph in paragraphs))
    return [Text(text, "" if place else title) for place, text in enumerate(texts)]


def _software(results: Results, cite: Citations) -> list[str]:
    usual = reported_versions(())
    others = [f"{name} {version}" for name, version in results.versions.items() if name not in usual]
    used = _(
        "The analysis used CV Studio {version} and scikit-learn {library} {source}, with the random seed {seed}.",
        version=results.versions["CV Studio"],
        library=results.versions["scikit-learn"],
        source=cite("scikit-learn"),
        seed=results.plan.study.seed,
    )
    return [used, _("It also used {libraries}.", libraries=listing(others)) if others else ""]
