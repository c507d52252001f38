"""The mean prediction over two columns, as a shaded map."""

import numpy as np

from cvstudio.analysis.model.surface import SurfaceResult
from cvstudio.analysis.rounding import number_text
from cvstudio.i18n import _
from cvstudio.report.blocks.chart import Cells, Chart, Points
from cvstudio.report.blocks.document import Block
from cvstudio.report.blocks.grid import Grid
from cvstudio.report.blocks.view import Chosen
from cvstudio.report.pages.builder import Subject
from cvstudio.report.pages.column_axes import ColumnAxis
from cvstudio.report.pages.model.wording import NO_CAUSE, prediction_label
from cvstudio.report.sentences.phrases import sentences


def surface_blocks(chosen: Chosen, subject: Subject, found: SurfaceResult) -> list[Block]:
    plan, task, label = subject.results.plan, subject.results.plan.task, None
    if task.target.has_classes:
        name = chosen.get("class")
        label = task.classes.index(str(name)) if name in task.classes else task.positive or 0
    means, scale = found.means[:, :, label or 0], prediction_label(plan, label)
    across, up = (ColumnAxis(task, name) for name in found.columns)
    x, y = across.placed(found.across), up.placed(found.up)
    (left, right), (bottom, top) = ((at[0] - (at[1] - at[0]) / 2, at[-1] + (at[1] - at[0]) / 2) for at in (x, y))
    line, place = np.unravel_index(means.argmax(), means.shape)
    highest = _("Highest: {value}", value=number_text(float(means.max())))
    caption = sentences(
        _(
            "The mean prediction of {model} for {rows:,} of the rows, if all had these two values. Some pairs may be "
            "unlike any in the table.",
            model=subject.model.name,
            rows=found.rows,
        ),
        *(axis.gaps_note(plan.development) for axis in (across, up)),
        _(NO_CAUSE),
    )
    cells = zip(across.cells(np.tile(x, len(y))), up.cells(np.repeat(y, len(x))), means.ravel().tolist(), strict=True)
    chart = Chart(
        subject.key("surface", *(list(task.kinds).index(name) + 1 for name in found.columns)),
        _(
            "The effect of “{column}” and “{other_column}” together",
            column=found.columns[0],
            other_column=found.columns[1],
        ),
        caption,
        across.axis((left, right)),
        up.axis((bottom, top)),
        [
            Cells(means, (left, right, bottom, top), name=scale),
            Points([x[place]], [y[line]], "bad", highest, style="large"),
        ],
        Grid([across.name, up.name, scale], list(cells)),
        height=360,
    )
    return [chart]
