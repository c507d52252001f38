"""The phrases of free text that matter."""

from cvstudio.analysis.model.phrases import Phrase, telling_phrases
from cvstudio.i18n import _
from cvstudio.planning.plan import Plan
from cvstudio.report.blocks.chart import Axis, Bars, Chart, Rule, names_axis
from cvstudio.report.blocks.document import Block, Text
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.sentences.phrases import sentences, top_drawn

_MOST_DRAWN = 20


def phrase_blocks(plan: Plan) -> list[Block]:
    blocks: list[Block] = []
    for number, (column, phrases) in enumerate(telling_phrases(plan).items(), 1):
        title = _("The phrases of “{column}” that matter", column=column)
        nothing = Text(_("Its words predict the outcome no better than chance would."), title)
        blocks.append(_chart(plan, f"phrases_{number}", title, phrases) if phrases else nothing)
    return blocks


def _chart(plan: Plan, key: str, title: str, phrases: list[Phrase]) -> Chart:
    task, drawn = plan.task, sorted(phrases[:_MOST_DRAWN], key=lambda phrase: -phrase.weight)

    def name(phrase: Phrase) -> str:
        if phrase.label is None or task.positive is not None:
            return phrase.text
        return _("{phrase} (for “{label}”)", phrase=phrase.text, label=task.classes[phrase.label])

    if task.positive is not None:
        axis = _("Weight towards “{label}”", label=task.classes[task.positive])
    else:
        axis = _("Weight towards “{target}”", target=plan.study.data.target)
    caption = sentences(
        _(
            "What each phrase adds to the text's score, in standard deviations, on all development rows. Every fit "
            "learns the score from its own training rows. A phrase that tells what happened afterwards makes the "
            "results too good."
        ),
        top_drawn(drawn, phrases),
    )
    return Chart(
        key,
        title,
        caption,
        Axis(axis),
        names_axis(list(map(name, drawn))),
        [Rule("x", 0), Bars(range(len(drawn)), [one.weight for one in drawn], "accent", horizontal=True)],
        Grid([_("Phrase"), _("Rows"), axis], [[name(one), one.rows, one.weight] for one in phrases]),
        [(place, f"n = {one.rows:,}") for place, one in enumerate(drawn)],
        height=70 + 20 * len(drawn),
    )
