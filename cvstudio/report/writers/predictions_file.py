"""Predictions for new rows, as a file."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from cvstudio.analysis.predicting import Predicted
from cvstudio.errors import InputError
from cvstudio.files import check_destination, write_file
from cvstudio.i18n import N_, _, message
from cvstudio.report.blocks.grid import Cell, Grid
from cvstudio.report.writers.excel import MOST_COLUMNS, MOST_LINES, write_grid

PREDICTION_SUFFIXES = (".xlsx", ".csv", ".tsv")
_HEADERS = (
    N_("beyond_validated_steps"),
    *(N_("prediction"), N_("risk"), N_("filled_in"), N_("outside_training_range")),
    *(N_("unseen_levels"), N_("left_out_of_study"), N_("prediction_low"), N_("prediction_high")),
)
# Signed numbers and bare signs such as "+" or "--" are data that no spreadsheet can run.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![-+\d\s.,%/]*$|[\d.,]+[eE][-+]?\d+$))")
_SIGNS_AND_DIGITS = re.compile(r"[-+0-9.,]*")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,15})?")


def check_predictions_path(path: Path, inputs: Iterable[str | Path]) -> None:
    """`inputs` are the files that must not be replaced."""
    if path.suffix.lower() not in PREDICTION_SUFFIXES:
        raise InputError(
            message(
                "Predictions cannot be written to “{file}”. End its name with one of {endings}.",
                file=path.name,
                endings=", ".join(PREDICTION_SUFFIXES),
            )
        )
    check_destination(path, inputs)


def translated_header(english: str) -> str:
    if english.startswith("probability_"):
        return _("probability_{level}", level=english.removeprefix("probability_"))
    return _(english) if english in _HEADERS else english


def write_predictions(predicted: Predicted, path: Path, in_english: bool = False) -> None:
    """Scripts rely on the command line's headers, so those are `in_english`."""
    frame = predicted.frame if in_english else predicted.with_headers(translated_header)
    headers, cells = list(frame.columns), frame.to_numpy(object)
    if path.suffix.lower() == ".xlsx":
        if len(cells) > MOST_LINES or len(headers) > MOST_COLUMNS:
            raise InputError(message("These predictions do not fit in an Excel sheet. Save them as a .csv file."))
        write_grid(Grid(headers, [[*map(_as_number, line)] for line in cells.tolist()], _("Predictions")), path)
        return
    text = io.StringIO()
    writer = csv.writer(text, dialect="excel-tab" if path.suffix.lower() == ".tsv" else "excel")
    writer.writerows([_as_text(headers), *zip(*map(_as_text, cells.T.tolist()), strict=True)])
    # Excel reads other scripts as UTF-8 only after a byte order mark.
    write_file(path, text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))


def _as_text(cells: list[Cell]) -> list[Cell]:
    """With a quote before whatever a spreadsheet would run. One look clears a whole column of numbers."""
    if _SIGNS_AND_DIGITS.fullmatch("".join([cell for cell in cells if isinstance(cell, str)])):
        return cells
    return [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells]


def _as_number(cell: Cell) -> Cell:
    """A text file's plain numbers become numbers; codes with leading zeros and long identifiers do not."""
    return float(cell) if isinstance(cell, str) and _PLAIN_NUMBER.fullmatch(cell) else cell
