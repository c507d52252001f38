"""The sentences of the methods on the rows, the outcome, the predictors and their gaps."""

from cvstudio.analysis.results import Results
from cvstudio.analysis.sample_size import sample_size
from cvstudio.data.reading import changes_made
from cvstudio.i18n import _, column_list, listing, ngettext, quoted
from cvstudio.planning.plan import Plan
from cvstudio.planning.rows.cohorts import cohorts_of
from cvstudio.project.options import ReportOptions
from cvstudio.report.methods.follow_up import follow_up_methods
from cvstudio.report.methods.order import order_sentences
from cvstudio.report.methods.references import Citations
from cvstudio.report.sections.sample_size import sample_size_flag
from cvstudio.report.sentences.phrases import positive_note

_MOST_NAMES = 40


def source_sentences(plan: Plan) -> list[str]:
    developed = _("Models were developed and internally validated on {rows:,} rows.", rows=len(plan.development))
    if plan.test_table:
        cohorts = [_("“{name}” (n = {rows:,})", name=one.name, rows=len(one.rows)) for one in cohorts_of(plan)]
        return [developed, _("The data for external validation were {cohorts}.", cohorts=listing(cohorts, 100))]
    if not (rows := len(plan.test)):
        return [developed]
    if plan.task.policy == "time":
        held = _("The latest {rows:,} rows were first set aside as a test set.", rows=rows)
    elif plan.task.policy == "groups":
        held = _("Whole groups, with {rows:,} rows in all, were first set aside at random as a test set.", rows=rows)
    elif plan.study.test_set and plan.study.test_set.stratify:
        held = _("A stratified random sample of {rows:,} rows was first set aside as a test set.", rows=rows)
    else:
        held = _("A random sample of {rows:,} rows was first set aside as a test set.", rows=rows)
    return [held, _("Models were developed on the other {development:,} rows.", development=len(plan.development))]


def cleaning_sentences(plan: Plan) -> list[str]:
    said = changes_made(plan.table)
    if any(finding.code == "synthetic_rows" for finding in plan.findings) and not plan.study.data.keep_synthetic_rows:
        said.append(_("Rows that appeared to be interpolated between others were set aside."))
    return said


def outcome_sentences(results: Results, cite: Citations) -> list[str]:
    plan = results.plan
    task, name = plan.task, plan.study.data.target
    if task.target.is_censored:
        return follow_up_methods(results)
    if not task.target.has_classes:
        return [_("The outcome was the value of “{target}”.", target=name)]
    if task.target.is_ordered:
        return [_("The outcome was “{target}”.", target=name), *order_sentences(results)]
    values = {"target": name, "classes": listing(quoted(task.classes), _MOST_NAMES)}
    return [_("The outcome was “{target}”, with the classes {classes}.", **values), positive_note(plan)]


def predictor_sentences(plan: Plan) -> list[str]:
    names = plan.study.data.features or ()
    used = ngettext(
        "The only candidate predictor was {names}.",
        "The {count:,} candidate predictors were {names}.",
        len(names),
        names=column_list(names, _MOST_NAMES),
    )
    data = plan.study.data
    outcome = (data.duration, data.start, data.event_date, data.entry, *(data.competing_columns or ()))
    others = [name for name in plan.left_out if name not in outcome]
    unused = _("The predictors did not include {columns}.", columns=column_list(others, _MOST_NAMES))
    return [used, unused] if others else [used]


def size_sentences(results: Results, options: ReportOptions, cite: Citations) -> list[str]:
    size = sample_size(results)
    values = {"rows": size.rows, "parameters": size.parameters}
    is_asked = options.manuscript or sample_size_flag(results, options.chosen.get("learning", {})).value
    if size.events is None or not is_asked:
        said = [_("There were {rows:,} development rows for {parameters:,} candidate parameters.", **values)]
    else:
        text = _(
            "With {parameters:,} candidate parameters, the development data had {ratio:.1f} events per parameter.",
            ratio=size.events / size.parameters,
            **values,
        )
        said = [text]
    if size.needed and results.ranked and is_asked:
        text = _(
            "Riley's criteria {source}, applied afterwards, call for {rows:,} rows.",
            source=cite("sample_size"),
            rows=size.most_needed,
        )
        said.append(text)
    return said


def gap_sentences(results: Results) -> list[str]:
    plan = results.plan
    lacks = plan.task.frame[plan.study.data.features or []].isna().any(axis=1).to_numpy()
    if not lacks.any():
        return [_("No predictor had a missing value.")]
    sets = [(_("the development data"), plan.development)]
    sets += [
        (_("“{name}”", name=one.name) if one.file_rows else _("the test set"), one.rows) for one in cohorts_of(plan)
    ]
    parts = [
        _("{count:,} of {rows:,} rows in {cohort}", count=int(lacks[rows].sum()), rows=len(rows), cohort=name)
        for name, rows in sets
    ]
    return [_("At least one predictor was missing for {parts}. These rows were kept.", parts=listing(parts, 100))]
