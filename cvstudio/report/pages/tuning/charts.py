"""A search's scores by value and by round, and what each split chose."""

import math
from collections import Counter, defaultdict

import numpy as np

from cvstudio.analysis.results import Candidate
from cvstudio.analysis.rounding import number_text
from cvstudio.catalog.searches import ROWS_RESOURCE
from cvstudio.i18n import _
from cvstudio.report.blocks.chart import Axis, Bars, Cells, Chart, Intervals, Layer, Line, Points, Rule
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.pages.tuning.candidates import MOST_LISTED, Tuned, candidate_table
from cvstudio.report.sentences.phrases import colour_of, metric_axis, sentences
from cvstudio.study import Param, Range


def value_chart(tuned: Tuned, name: str, best: dict[str, Param]) -> Chart:
    space, colour = (tuned.search.space or {})[name], colour_of(tuned.model)
    if isinstance(space, Range):
        shown = tuned.comparable
        at, winner = np.array([one.params[name] for one in shown], float), float(best[name])  # type: ignore[arg-type]
        axis = Axis(tuned.label(name), scale="log" if space.log_uniform else "linear")
    else:
        texts, leaders = tuned.texts(name), tuned.best_for(name)
        shown = [leaders[text,] for text in texts if (text,) in leaders]
        at = np.array([texts.index(tuned.text(name, one.params[name])) for one in shown], float)
        winner = texts.index(tuned.text(name, best[name]))
        axis = Axis(tuned.label(name), list(enumerate(texts)), (-0.5, len(texts) - 0.5))
    means, sds = np.array([one.mean for one in shown], float), np.array([one.sd or 0 for one in shown])
    folds = np.array([one.folds[:50] for one in shown], float)
    layers: list[Layer] = [Rule("x", winner, _("chosen"))]
    # A halving search's first splits can be too small for scores of their own.
    are_means = all(
        None not in one.folds and math.isclose(one.mean or 0, np.mean(np.array(one.folds, float)), abs_tol=1e-9)
        for one in shown
    )
    sds, metric = sds * are_means, tuned.results.plan.metric
    if are_means and any(one.sd is not None for one in shown):
        layers.append(Points(np.repeat(at, folds.shape[1]), folds.ravel(), colour, style="faint"))
    if not isinstance(space, Range):
        layers.append(Line(at, means, colour))
    low, high = np.clip([means - sds, means + sds], metric.low, metric.high)
    layers.append(Intervals(at, means, low, high, colour, horizontal=False))
    caption = sentences(
        _("Large dots are means, bars reach one standard deviation, and faint dots are single splits.")
        if are_means
        else _("Some splits were too small for a score of their own, so each dot stands for all the splits together."),
        _("Each value is shown with the best of the other settings.")
        if len(tuned.names) > 1 and not isinstance(space, Range)
        else "",
        _candidates_note(tuned),
    )
    title = _("{model}: scores by {parameter}", model=tuned.model.name, parameter=tuned.label(name))
    return Chart(
        "tuning", title, caption, axis, tuned.axis, layers, candidate_table(tuned.results, tuned.model, MOST_LISTED)
    )


def _candidates_note(tuned: Tuned) -> str:
    first = [one for one in tuned.found.candidates if one.round == 0]
    return sentences(
        _("These are the first round's scores. The last round chose, so another value may lead here.")
        * (len(first) < len(tuned.found.candidates)),
        _("Those that could not be fitted have no score.") * any(one.error for one in first),
    )


def heat_map(tuned: Tuned, across: str, down: str) -> Chart:
    columns, lines, leaders = tuned.texts(across), tuned.texts(down), tuned.best_for(across, down)
    means = [[leaders[x, y].mean if (x, y) in leaders else None for x in columns] for y in lines]
    plan = tuned.results.plan
    return Chart(
        "tuning_heat_map",
        _(
            "{model}: scores by {first} and {second}",
            model=tuned.model.name,
            first=tuned.label(across),
            second=tuned.label(down),
        ),
        sentences(
            _("Each cell is a mean {metric}.", metric=_(plan.metric.sentence)),
            _("Each value is shown with the best of the other settings.") if len(tuned.names) > 2 else "",
            _candidates_note(tuned),
        ),
        Axis(tuned.label(across), list(enumerate(columns))),
        Axis(tuned.label(down), list(enumerate(lines))),
        [
            Cells(
                np.array(means, float),
                (-0.5, len(columns) - 0.5, -0.5, len(lines) - 0.5),
                texts=[["" if mean is None else number_text(mean) for mean in line] for line in means],
                name=metric_axis(plan, plan.metric),
            )
        ],
        Grid(
            [f"{tuned.label(down)} \\ {tuned.label(across)}", *columns],
            [[y, *line] for y, line in zip(lines, means, strict=True)],
        ),
        height=min(420, max(240, 90 + 32 * len(lines))),
    )


def rounds_chart(tuned: Tuned) -> Chart:
    paths: dict[str, list[Candidate]] = defaultdict(list)
    for one in tuned.found.candidates:
        paths[repr([one.params[name] for name in tuned.names])].append(one)
    winner = repr([(tuned.found.best or {})[name] for name in tuned.names])
    layers: list[Layer] = []
    for key, path in sorted(paths.items(), key=lambda item: item[0] == winner)[-MOST_LISTED:]:
        x, y = [one.round for one in path], np.array([one.mean for one in path], float)
        chosen = key == winner
        layers.append(
            Line(
                x,
                y,
                colour_of(tuned.model) if chosen else "neutral",
                _("chosen") if chosen else "",
                style="solid" if chosen else "thin",
                markers=True,
            )
        )
    sizes = Counter((one.round, one.resource) for one in tuned.found.candidates)
    resource = _("Rows") if tuned.search.resource == ROWS_RESOURCE else tuned.label(str(tuned.search.resource))
    return Chart(
        "halving_rounds",
        _(
            "{model}: candidates in each round: {counts}",
            model=tuned.model.name,
            counts=" → ".join(map(str, sizes.values())),
        ),
        _("Each line follows one candidate. Only the best go on to a round with more resources."),
        Axis(resource, [(number, f"{amount:,}") for number, amount in sizes], (-0.3, len(sizes) - 0.7)),
        tuned.axis,
        layers,
        Grid(
            [_("Round"), resource, _("Candidates")],
            [[number + 1, amount, count] for (number, amount), count in sizes.items()],
        ),
    )


def choices_chart(tuned: Tuned, name: str) -> Chart:
    counts = Counter(tuned.text(name, choice[name]) for choice in tuned.found.chosen_by_split if choice)
    texts = [text for text in tuned.texts(name) if text in counts or not tuned.is_drawn(name)]
    favourite, times = counts.most_common(1)[0]
    return Chart(
        "choices_by_split",
        _(
            "{times} of {splits} splits chose {parameter} = {value}",
            times=times,
            splits=counts.total(),
            parameter=tuned.label(name),
            value=favourite,
        )
        if list(counts.values()).count(times) == 1
        else _("The splits chose no single value of {parameter} most often", parameter=tuned.label(name)),
        _("Each split made its own search. If they disagree, the exact value matters little or the rows are few."),
        Axis(tuned.label(name), list(enumerate(texts)), (-0.5, len(texts) - 0.5)),
        Axis(_("Splits"), [(count, str(count)) for count in range(0, times + 1, math.ceil(times / 4))]),
        [Bars(list(range(len(texts))), [counts[text] for text in texts], colour_of(tuned.model))],
        Grid([tuned.label(name), _("Splits")], [[text, counts[text]] for text in texts]),
        height=200,
    )
