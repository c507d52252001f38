"""A model as a file that predicts without CV Studio."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from cvstudio.analysis.results import ModelResult, Results
from cvstudio.catalog.branches import spectrum_of
from cvstudio.engine.explaining.equation import Equation
from cvstudio.errors import InputError
from cvstudio.files import check_destination
from cvstudio.i18n import Message, message


def is_web_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def check_calculator_path(path: Path, inputs: Iterable[str | Path], reports: Iterable[Path] = ()) -> None:
    """`inputs` are the files that must not be replaced, and `reports` those that are written beside it."""
    if not is_web_page(path) and path.suffix.lower() != ".xlsx":
        raise InputError(message("A calculator is a web page or an Excel workbook. End its name with .html or .xlsx."))
    check_destination(path, inputs)
    # Windows and macOS do not tell names apart by their case.
    if str(path.resolve()).casefold() in [str(report.resolve()).casefold() for report in reports]:
        raise InputError(message("“{file}” cannot be both the calculator and a report.", file=path.name))


def why_no_workbook(results: Results, model: ModelResult, equation: Equation) -> Message | None:
    inputs = results.plan.task.inputs
    if equation.competing:
        return message("A cause-specific model's risk takes more than a formula, unlike Fine and Gray's.")
    if any(inputs[place].term for place in np.flatnonzero(equation.used)):
        return message("A workbook's formulas cannot read free text or ticked options as the study did.")
    if spectrum_of(results.learner(model).prepare, [source.column for source in inputs]):
        return message("A workbook's formulas cannot correct a spectrum as the study did.")
    return None
