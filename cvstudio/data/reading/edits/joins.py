"""Joining another sheet or file by an ID."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from cvstudio.data.reading.edits import rearranging
from cvstudio.data.reading.edits.patches import joins_patch, undo_mend
from cvstudio.data.reading.edits.wording import repeats_text
from cvstudio.data.reading.edits.work import Work
from cvstudio.data.reading.table_steps import labels_of
from cvstudio.data.table import Joined, Step, Table
from cvstudio.errors import InputError, Mend
from cvstudio.findings import Finding
from cvstudio.i18n import Message, message, plural_message, quoted
from cvstudio.study import Read
from cvstudio.study.edits import Join

BY_COLUMN = ("missing_by_column", "keep_as_written", "unrepaired")  # settings that hold for a joined file's columns too


class Other(NamedTuple):
    """A table to join. Its columns are named apart from ours already."""

    table: Table
    ids: list[str]
    is_own_file: bool


class Matches(NamedTuple):
    wanted: np.ndarray  # for each of our rows, the code of its ID
    codes: np.ndarray  # likewise for theirs
    found: np.ndarray  # how many of their rows each of ours matches
    respelt: np.ndarray


def join_name(join: Join) -> str:
    return join.read.sheet or Path(join.file).name


def matches(ours: pd.DataFrame, theirs: pd.DataFrame) -> Matches:
    wanted, codes, respelt = rearranging.key_codes(ours, theirs)
    counts = np.bincount(codes + 1, minlength=wanted.max() + 2)
    counts[0] = 0
    return Matches(wanted, codes, counts[wanted + 1], respelt)


def some_ids(ids: pd.DataFrame, marked: np.ndarray) -> list[Message]:
    rows = ids.iloc[np.flatnonzero(marked)[:100]].apply(labels_of).dropna().drop_duplicates()[:3]
    return quoted(" ".join(row) for row in rows.to_numpy(dtype=object).tolist())


def make_join(work: Work, joins: Sequence[Join], place: int, read_other: Callable[[Sequence[int]], Other]) -> None:
    join, undo = joins[place], undo_mend(joins_patch(joins, place, None))
    if not join.ours or len(join.ours) != len(join.theirs):
        raise InputError(message("A join needs the same number of ID columns in both tables."), undo)
    if not work.has(join.ours, undo) or not _lacks_columns(work, place):
        return
    try:
        other = read_other([])
        if unseen := work.recipe.unseen:
            wanted, codes, _respelt = rearranging.key_codes(work.frame[join.ours], other.table.frame[other.ids])
            other = read_other(np.flatnonzero(np.isin(codes, np.setdiff1d(wanted, np.delete(wanted, unseen)))).tolist())
    except InputError as error:
        if not work.like:
            raise InputError(error.message, _for_the_join(error.mend, joins, place) or undo) from error
        work.say("not_joined", error.message, _lacks_columns(work, place), undo, "warning")
        return
    name, ours, theirs = join_name(join), work.frame[join.ours], other.table.frame[other.ids]
    found = matches(ours, theirs)
    if not found.found.any() and not work.like:
        text = message(
            "No row of “{file}” has a match in “{sheet}”: its IDs are such as {ours}, and those are such as {theirs}. "
            "Choose the columns that hold the same IDs.",
            file=work.file,
            sheet=name,
            ours=some_ids(ours, found.found == 0),
            theirs=some_ids(theirs, np.ones(len(theirs), bool)),
        )
        raise InputError(text, undo)
    if (repeated := found.found > 1).any() and join.repeats is None:
        text = message(
            "“{sheet}” has several rows for some IDs, such as {ids}. Choose their mean, the first or the last.",
            sheet=name,
            ids=some_ids(ours, repeated),
        )
        raise InputError(
            text, Mend(message("Take their mean"), joins_patch(joins, place, replace(join, repeats="mean")))
        )
    new = [column for column in other.table.kinds if column not in other.ids and column not in work.kinds]
    gained = rearranging.picked(other.table.frame[new], found.codes, found.wanted, join.repeats)
    work.frame = pd.concat([work.frame, gained], axis=1)
    work.kinds |= {column: other.table.kinds[column] for column in new}
    work.tidy(*new)
    work.steps.append(Step("join", {"ours": join.ours, "theirs": other.ids, "repeats": join.repeats}))
    _take_reading(work, joins, place, other, found)
    _say_how_it_went(work, join, other, found, new, undo)


def _lacks_columns(work: Work, place: int) -> list[str]:
    """A second file may have the joined columns already. The study's own table lacks all."""
    if not work.like or not work.like.recipe:
        return list(work.kinds)
    joined = work.like.recipe.joined[place].recipe.kinds
    return [name for name in joined if name in work.like.kinds and name not in work.kinds]


def _take_reading(work: Work, joins: Sequence[Join], place: int, other: Other, found: Matches) -> None:
    join, table = joins[place], other.table
    assert table.recipe is not None
    rows = rearranging.rows_of(found.codes, found.wanted, join.repeats) if table.recipe.doubtful_codes else found.codes
    doubts = [
        replace(doubt, rows={code: np.flatnonzero(np.isin(rows, held)).tolist() for code, held in doubt.rows.items()})
        for doubt in table.recipe.doubtful_codes
    ]
    joined = Joined(join, other.is_own_file, replace(table.recipe, kinds=table.kinds, doubtful_codes=[]))
    work.recipe = replace(
        work.recipe, joined=[*work.recipe.joined, joined], doubtful_codes=work.recipe.doubtful_codes + doubts
    )
    settings = {key: (getattr(work.read, key) or {}) | (getattr(table.read, key) or {}) for key in BY_COLUMN[:2]}
    work.read = replace(work.read, **{key: value or None for key, value in settings.items()})
    for one in table.findings:
        if not one.columns or not set(one.columns) <= set(other.ids):
            text = message("In “{sheet}”: {finding}", sheet=join_name(join), finding=one.message)
            work.findings.append(
                Finding(one.code, one.severity, text, one.columns, _for_the_join(one.mend, joins, place))
            )


def _for_the_join(mend: Mend | None, joins: Sequence[Join], place: int) -> Mend | None:
    """A button that changes how a file is read must change the joined file, and not the study's own."""
    settings = mend.patch.get("data", {}).get("read") if mend else None
    if not mend or not settings or settings.keys() <= set(BY_COLUMN):
        return mend
    read = msgspec.convert(joins[place].read.written() | settings, Read)
    return Mend(mend.label, joins_patch(joins, place, replace(joins[place], read=read)))


def _say_how_it_went(work: Work, join: Join, other: Other, found: Matches, new: list[str], undo: Mend) -> None:
    ours, theirs, is_matched = work.frame[join.ours], other.table.frame[other.ids], found.found > 0
    text = message(
        "“{sheet}” was joined by {columns}: {matched:,} of {rows:,} rows found a match.",
        sheet=join_name(join),
        columns=quoted(join.ours),
        matched=int(is_matched.sum()),
        rows=len(ours),
    )
    work.say("joined", text, new, undo)
    if work.like and not other.is_own_file:
        text = message(
            "{columns} were looked up in the study's “{sheet}”. Check that an ID means the same in both files.",
            columns=quoted(new),
            sheet=join_name(join),
        )
        work.say("looked_up", text, new, undo, "warning")
    if not is_matched.all():
        text = plural_message(
            "{count:,} row has no match in “{sheet}”, so its joined columns are gaps: {ids}.",
            "{count:,} rows have no match in “{sheet}”, so their joined columns are gaps. Among them are {ids}.",
            int((~is_matched).sum()),
            sheet=join_name(join),
            ids=some_ids(ours, ~is_matched) or message("rows without an ID"),
        )
        work.say("unmatched_rows", text, new, undo, "warning")
    if join.repeats and found.found.max() > 1:
        text = message("In “{sheet}”: {finding}", sheet=join_name(join), finding=repeats_text(join.repeats))
        work.say("repeats_combined", text, new, undo)
    if len(rows := np.flatnonzero(found.respelt & is_matched)[:1000]):
        their_rows = rearranging.rows_of(found.codes, found.wanted[rows], None)
        pairs = zip(labels_of(ours.iloc[rows, 0]), labels_of(theirs.iloc[their_rows, 0]), strict=True)
        if pair := next((pair for pair in pairs if pair[0] != pair[1]), None):
            text = message("IDs that are written differently were matched, such as {ids}.", ids=quoted(pair))
            work.say("ids_respelt", text, new, undo)
