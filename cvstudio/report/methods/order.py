"""The sentences of the methods on ordered classes."""

from cvstudio.analysis.results import Results
from cvstudio.i18n import _, listing


def order_sentences(results: Results) -> list[str]:
    task = results.plan.task
    said = [
        _("From lowest to highest, the classes were {order}.", order=listing(task.classes, len(task.classes))),
        _(
            "Concordance compared the expected classes of all pairs of rows in different classes. Calibration was "
            "judged for reaching at least each class."
        ),
    ]
    if any(getattr(done.value, "parallel_lines", None) for done in results.analyses):
        said.append(
            _(
                "Proportional odds was checked for each column against a model in which its effect differs by "
                "threshold: by the likelihood ratio or, with weights, related rows or a large table, by a robust "
                "score test."
            )
        )
    return said
