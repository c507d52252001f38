"""From a file to a Table."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from cvstudio.data.reading.cells import Cell, Cells
from cvstudio.data.reading.columns.interpreter import Interpreter, Unseen
from cvstudio.data.reading.columns.numeric import guess_decimal
from cvstudio.data.reading.columns.remarks import column_findings, read_mend
from cvstudio.data.reading.edits.editor import edited, rows_behind
from cvstudio.data.reading.edits.joins import BY_COLUMN, Other, join_name
from cvstudio.data.reading.edits.orders import with_orders
from cvstudio.data.reading.formats.libraries import plain_cell, plain_cells
from cvstudio.data.reading.layout.cutting import Cutting, cut_table
from cvstudio.data.reading.layout.header import name_key
from cvstudio.data.reading.layout.written_once import carry_down, columns_to_carry, perhaps_written_once
from cvstudio.data.reading.table_steps import in_natural_order
from cvstudio.data.table import Recipe, Step, Table
from cvstudio.errors import InputError
from cvstudio.findings import most_important_first
from cvstudio.i18n import message
from cvstudio.study import Kind, Read
from cvstudio.study.edits import Edits, Join

_GUESS_ALL, _NO_EDITS = Read(), Edits()


def _all_seen(_column: str) -> list[int]:
    return []


def read_table(
    path: Path,
    read: Read = _GUESS_ALL,
    kinds: Mapping[str, Kind] = {},
    edits: Edits = _NO_EDITS,
    joins: Sequence[Join] = (),
    orders: Mapping[str, Sequence[str]] = {},
    unseen: Sequence[int] = (),
) -> Table:
    """Whatever `read` and `kinds` leave open is guessed. Kinds of columns that the file lacks are ignored.

    The rows `unseen`, counted before any is left out, have no say in which numbers are codes for missing.
    """
    as_read = _kinds_as_read(kinds, edits)
    by_column = {key: getattr(read, key) for key in BY_COLUMN}

    def read_other(place: int, taken: list[str], hidden: Sequence[int]) -> Other:
        join = joins[place]
        settings = {key: _merged(value, getattr(join.read, key)) for key, value in by_column.items()}
        return _read_other(Path(join.file), path, join, replace(join.read, **settings), as_read, taken, None, hidden)

    is_reshaped = unseen and (edits.to_long or edits.to_wide)
    behind = rows_behind(_read(path, read, as_read, None), edits, kinds, unseen) if is_reshaped else {}
    table = _read(path, read, as_read, None, lambda name: behind.get(name, list(unseen)))
    table = dataclasses.replace(table, recipe=table.recipe and replace(table.recipe, unseen=list(unseen)))
    table = edited(table, edits, kinds, None, joins, read_other)
    _check_columns(path, "missing_by_column", {name: [name] for name in read.missing_by_column or ()}, table.steps)
    return with_orders(table, orders)


def read_like(path: Path, table: Table, every_row: bool = False) -> Table:
    """Read a second file so that the columns it shares with `table` get the same names, kinds, units and categories.

    It gets the same edits too; with `every_row`, all but those that leave rows out. Joined columns that it lacks come
    from its own sheet of the joined one's name, or else from the file that the study joins.
    """
    joined = table.recipe.joined if table.recipe else []
    second = _read(path, _GUESS_ALL, _kinds_like(table), table)

    def read_other(place: int, _taken: list[str], _hidden: Sequence[int]) -> Other:
        join, kinds = joined[place].join, joined[place].recipe.kinds
        file = path if joined[place].is_own_file and join.read.sheet in second.sheets else Path(join.file)
        taken = [name.removesuffix(_suffix(join)) for name in kinds if name.endswith(_suffix(join))]
        return _read_other(file, path, join, join.read, kinds, taken, table)

    edits = replace(table.edits, leave_out=[]) if every_row else table.edits
    return _without_mends(edited(second, edits, table.kinds, table, [one.join for one in joined], read_other))


def read_typed_row(cells: Mapping[str, object], table: Table) -> Table:
    """One row of text or values by column, read as `read_like` reads a file's. It has those columns alone."""
    row = [plain_cell(cell.item() if isinstance(cell, np.generic) else cell) for cell in cells.values()]
    decimal, is_sure = guess_decimal([row], None, table.read.decimal or ".")
    columns = {name: Cells.coded(np.array([cell], dtype=object)) for name, cell in zip(cells, row, strict=True)}
    cutting = Cutting(
        columns, Read(decimal=decimal), decimal, is_sure, Recipe(Step(""), 0, [], False, [], []), [], (), {}
    )
    typed = _interpreted("", cutting, Read(carry_down={}), _kinds_like(table), table)
    computed = [one for one in table.edits.computed if one.name not in cells]
    edits = replace(table.edits, leave_out=[], to_long=None, to_wide=None, computed=computed)
    return _without_mends(edited(typed, edits, table.kinds, table))


def _kinds_as_read(kinds: Mapping[str, Kind], edits: Edits) -> dict[str, Kind]:
    """Levels are renamed as they are written, whatever kind their column is then given."""
    with_levels: dict[str, Kind] = {name: "category" for name, levels in edits.levels.items() if levels}
    return {**kinds, **with_levels}


def _kinds_like(table: Table) -> dict[str, Kind]:
    return _kinds_as_read(table.kinds | (table.recipe.kinds if table.recipe else {}), table.edits)


def _merged(first: Any, second: Any) -> Any:
    return first or second if not (first and second) else first + second if isinstance(first, list) else first | second


def _without_mends(second: Table) -> Table:
    """They would change how the study's own file is read."""
    return dataclasses.replace(second, findings=tuple(replace(finding, mend=None) for finding in second.findings))


def _suffix(join: Join) -> str:
    return f" ({join.read.sheet or Path(join.file).stem})"


def _read_other(
    file: Path,
    own: Path,
    join: Join,
    read: Read,
    kinds: Mapping[str, Kind],
    taken: Collection[str],
    like: Table | None,
    unseen: Sequence[int] = (),
) -> Other:
    """Its IDs, and its columns whose names are `taken`, have its own name put after theirs."""
    suffix, clashing = _suffix(join), {*taken, *join.theirs}
    as_written = {name.removesuffix(suffix): kind for name, kind in kinds.items() if name not in clashing}
    with _plain_errors(file):
        cutting = cut_table(file, read, as_written, None, verbatim=False)
        ids = list(_respelt(dict.fromkeys(join.theirs, "text"), cutting.columns))
        for name in (name for name in ids if name not in cutting.columns):
            text = message("“{sheet}” has no column “{column}” to join by.", sheet=join_name(join), column=name)
            raise InputError(text)
        names = {name: name + suffix * (name in clashing or name in ids) for name in cutting.columns}
        cutting.columns = {names[name]: cells for name, cells in cutting.columns.items()}
        cutting.value_labels = {names[name]: labels for name, labels in cutting.value_labels.items() if name in names}
        cutting.recipe = replace(cutting.recipe, load=replace(cutting.recipe.load, plain=False))
        table = _interpreted(file.name, cutting, read, kinds, like, lambda _name: list(unseen))
        return Other(table, [names[name] for name in ids], file == own)


def read_cells(path: Path, read: Read = _GUESS_ALL, like: Table | None = None) -> pd.DataFrame:
    """The rows and columns of `read_table`, or of `read_like` if `like` is given, with the cells as written.

    A cell is text ("" if empty), or an int or float where the file stores it as a number.
    """
    if like and (like.edits.to_long or like.edits.to_wide):  # its rows are no longer the file's
        values = plain_cells(read_like(path, like, every_row=True).frame)
        return values.astype(object).map(_as_written).astype(object)
    with _plain_errors(path):
        cutting = cut_table(path, read, _kinds_like(like) if like else {}, like, verbatim=True)
    columns = np.array([cells.spread(cells.values) for cells in cutting.columns.values()], dtype=object)
    if pd.api.types.infer_dtype(columns.ravel(), skipna=False) != "string":
        columns = np.frompyfunc(_as_written, 1, 1)(columns)
    return pd.DataFrame(columns.T, columns=list(cutting.columns), dtype=object, copy=False)


def _as_written(cell: Cell) -> str | float | int:
    if isinstance(cell, str):
        return cell
    return "" if np.isnan(cell) else int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell


def _read(path: Path, read: Read, kinds: Mapping[str, Kind], like: Table | None, unseen: Unseen = _all_seen) -> Table:
    with _plain_errors(path):
        cutting = cut_table(path, read, kinds, like, verbatim=False)
        if not like and (respelt := _respelt(kinds, cutting.columns)) != kinds:
            return _read(path, read, respelt, like, unseen)
        carried = {name: [name, within] for name, within in (read.carry_down or {}).items()}
        _check_columns(path, "carry_down", carried, cutting.columns)
        return _interpreted(path.name, cutting, read, kinds, like, unseen)


def _interpreted(
    name: str, cutting: Cutting, read: Read, kinds: Mapping[str, Kind], like: Table | None, unseen: Unseen = _all_seen
) -> Table:
    settings = replace(read, delimiter=cutting.read.delimiter)
    interpreter = Interpreter(
        settings, cutting.decimal, cutting.decimal_is_sure, kinds, like, cutting.value_labels, unseen
    )
    columns = interpreter.interpret(cutting.columns)
    values = {name: column.values for name, column in columns.items()}
    frame = pd.DataFrame(values, copy=False)
    carried = read.carry_down
    if carried is None:
        carried = columns_to_carry(values, (like and like.read.carry_down) or {})
    steps, carrying = carry_down(frame, carried)
    carrying += perhaps_written_once(values, carried) if read.carry_down is None and not like else []
    found_kinds = {name: column.kind for name, column in columns.items()}
    for repeated in (name for name in carried if found_kinds[name] == "text" and name not in kinds):
        found_kinds[repeated], frame[repeated] = "category", in_natural_order(frame[repeated])
    met = {*(cutting.read.missing or ()), *interpreter.markers, *interpreter.inherited}
    used = replace(
        cutting.read,
        missing=sorted(met) if read.missing is None else read.missing,
        date_order=interpreter.order,
        keep_as_written=interpreter.kept or None,
        missing_by_column=interpreter.by_column or None,
        carry_down=carried or read.carry_down,
        unrepaired=read.unrepaired,
        may_differ=read.may_differ,
    )
    findings = cutting.findings + carrying + column_findings(interpreter.remarks, used, interpreter.other_order)
    column_steps = [column.step for column in columns.values()]
    return Table(
        name=name,
        frame=frame,
        kinds=found_kinds,
        read=used,
        findings=most_important_first(findings),
        sheets=cutting.sheets,
        recipe=replace(cutting.recipe, steps=column_steps, table_steps=steps, doubtful_codes=interpreter.doubts),
    )


def _check_columns(path: Path, setting: str, named: Mapping[str, list[str]], columns: Collection[str]) -> None:
    """A misspelt name must not leave codes among the values, or IDs blank. `named` are those under each key."""
    for key, name in ((key, name) for key, names in named.items() for name in names):
        if name and name not in columns:
            text = message(
                "The setting “{key}” names “{column}”, but “{file}” has no such column.",
                key=f"data.read.{setting}",
                column=name,
                file=path.name,
            )
            raise InputError(text, read_mend(message("Remove it"), **{setting: {key: None}}))


def _respelt(kinds: Mapping[str, Kind], columns: Collection[str]) -> dict[str, Kind]:
    """A study file may name a column in another case."""
    spellings = {name_key(name): name for name in columns} if kinds else {}
    return {name if name in columns else spellings.get(name_key(name), name): kind for name, kind in kinds.items()}


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(message("“{file}” was not found. Check its name and folder.", file=path)) from error
    except OSError as error:
        if path.is_dir():
            text = message("“{file}” is a folder. Choose a file inside it.", file=path.name)
        elif isinstance(error, PermissionError):
            text = message(
                "“{file}” is locked by another program, or you may not read it. Close it there, or open a copy.",
                file=path.name,
            )
        else:
            text = message(
                "“{file}” could not be read ({reason}). Copy it to this computer and try again.",
                file=path.name,
                reason=error.strerror or error,
            )
        raise InputError(text) from error
    except (MemoryError, pd.errors.ParserError, UnicodeError) as error:
        # pandas reports its tokeniser's lack of memory as a fault in the file.
        if isinstance(error, MemoryError) or "out of memory" in str(error):
            text = message("There is not enough memory to open “{file}”. Save fewer rows or columns.", file=path.name)
            raise InputError(text) from error
        text = message(
            "“{file}” could not be split into rows and columns ({reason}). Check the encoding and the delimiter, or "
            "save it as an Excel workbook.",
            file=path.name,
            reason=str(error).strip(),
        )
        raise InputError(text) from error
