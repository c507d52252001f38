"""Findings about what was assumed or changed in the columns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cvstudio import i18n
from cvstudio.data.reading.columns.convert import to_date
from cvstudio.data.reading.columns.laboratory import MASKED_AGES
from cvstudio.errors import Mend
from cvstudio.findings import Finding
from cvstudio.i18n import Message, message, plural_message
from cvstudio.study import Read

_MOST_APART = 3  # more columns than this share one finding
_APART = (
    "not_numbers",
    "not_dates",
    "limits",
    "spellings",
    "real_marker",
    "sure_code",
    "declared_code",
    "ranges_as_dates",
    "non_detects",
    "perhaps_non_detects",
)
_ALWAYS_APART = ("likely_code", "possible_code", "levels_matched", "units_converted", "masked_ages")
_PERHAPS_CATEGORIES = ("not_numbers", "not_dates", "padded_numbers", "flags")
_WARNINGS = (
    "not_numbers",
    "not_dates",
    "limits",
    "infinite",
    "decimal",
    "date_order",
    "perhaps_swapped",
    "both_orders",
)


class Remark(NamedTuple):
    code: str
    column: str
    cells: int
    examples: list[str]
    limit: float | None = None


def read_mend(label: Message, **settings: Any) -> Mend:
    return Mend(label, {"data": {"read": settings}})


def quoted(texts: Iterable[str]) -> list[Message]:
    return i18n.quoted(text if len(text) <= 60 else text[:59] + "…" for text in texts)


def column_findings(remarks: Sequence[Remark], read: Read, other_order: str | None) -> list[Finding]:
    by_code = defaultdict(list)
    for remark in remarks:
        by_code[remark.code].append(remark)
    findings = []
    for code, same in by_code.items():
        apart = code in _ALWAYS_APART or (len(same) <= _MOST_APART and code in _APART)
        for group in [[remark] for remark in same] if apart else [same]:
            if code in ("sure_code", "likely_code", "possible_code"):
                findings.append(_code_finding(code, group, read))
            elif code in ("non_detects", "perhaps_non_detects"):
                findings.append(_non_detect_finding(code, group, read))
            elif code in ("swapped_dates", "ranges_as_dates", "masked_ages"):
                findings.append(_repair_finding(code, group, read))
            else:
                findings.append(_finding(code, group, read, other_order))
    return findings


def _summed(group: list[Remark]) -> tuple[tuple[str, ...], int, list[str]]:
    """Their columns, how many cells they are about, and their distinct examples."""
    examples = dict.fromkeys(example for remark in group for example in remark.examples)
    return tuple(remark.column for remark in group), sum(remark.cells for remark in group), list(examples)


def _finding(code: str, group: list[Remark], read: Read, other_order: str | None) -> Finding:
    names, count, examples = _summed(group)
    values = {"columns": quoted(names), "examples": quoted(examples[:4])}

    def as_kind(label: Message, kind: str) -> Mend:
        return Mend(label, {"data": {"kinds": dict.fromkeys(names, kind)}})

    mend = as_kind(message("Read as categories"), "category") if code in _PERHAPS_CATEGORIES else None
    match code:
        case "not_numbers":
            text = plural_message(
                "{count:,} entry in {columns} is not a number and counts as missing: {examples}.",
                "{count:,} entries in {columns} are not numbers and count as missing, such as {examples}.",
                count,
                **values,
            )
        case "not_dates":
            text = plural_message(
                "{count:,} entry in {columns} is not a date and counts as missing: {examples}.",
                "{count:,} entries in {columns} are not dates and count as missing, such as {examples}.",
                count,
                **values,
            )
        case "limits":
            text = plural_message(
                "{count:,} entry in {columns} gives only a limit, and was read as that limit: {examples}.",
                "{count:,} entries in {columns} give only a limit, such as {examples}. Each was read as its limit.",
                count,
                **values,
            )
        case "infinite":
            text = plural_message(
                "{count:,} entry in {columns} is infinite and counts as missing.",
                "{count:,} entries in {columns} are infinite and count as missing.",
                count,
                **values,
            )
        case "declared_code":
            text = plural_message(
                "{count:,} entry in {columns} holds a declared code for missing, and counts as a gap: {examples}.",
                "{count:,} entries in {columns} hold declared codes for missing, and count as gaps: {examples}.",
                count,
                **values,
            )
        case "percents":
            text = message("Percentages in {columns} were read as fractions, so 25% is 0.25.", **values)
        case "unit":
            text = message("The numbers in {columns} were read without their unit or sign: {examples}.", **values)
        case "units_converted":
            text = message(
                "In {columns}, numbers in {others} were converted to “{unit}”.",
                columns=values["columns"],
                unit=examples[0],
                others=quoted(examples[1:]),
            )
        case "percents_matched":
            text = message("Percentages in {columns} were put on the scale that they have in the study.", **values)
        case "levels_matched":
            text = message("The values in {columns} were matched to those of the study: {examples}.", **values)
        case "perhaps_swapped":
            text = message(
                "A spreadsheet had swapped days and months in {columns} of the study's table. Check that it has not "
                "done so here, where no day is above 12.",
                **values,
            )
        case "both_orders":
            text = message(
                "Some dates in {columns} have the day first and others the month, such as {examples}. A spreadsheet "
                "has probably swapped them, so those with a day up to 12 cannot be trusted. Export them again.",
                **values | {"examples": quoted(examples[:2])},
            )
        case "codes":
            text = message(
                "The digits in {columns} were kept as written, because they have leading zeros or are too long for "
                "a number.",
                **values,
            )
            mend = as_kind(message("Read as numbers"), "number")
        case "padded_numbers":
            text = message("The values in {columns} have leading zeros, and were read as numbers.", **values)
        case "flags":
            text = plural_message(
                "{count:,} entry in {columns} has a flag, and was read as its number alone: {examples}.",
                "{count:,} entries in {columns} have flags, such as {examples}. Each was read as its number alone.",
                count,
                **values,
            )
        case "numbers_like_dates":
            text = message("The values in {columns} were read as numbers, but they may stand for dates.", **values)
            mend = as_kind(message("Read as dates"), "date")
        case "spellings":
            text = message(
                "In {columns}, spellings that differ only in case, spaces or a full stop count as one category, "
                "such as {examples}.",
                **values | {"examples": quoted(examples[:2])},
            )
            mend = read_mend(message("Keep them apart"), keep_as_written=_added_to(read.keep_as_written, group))
        case "real_marker":
            text = message("In {columns}, {examples} was kept as a category and does not count as missing.", **values)
            mend = read_mend(message("Count it as missing"), keep_as_written={name: [] for name in names})
        case "decimal":
            text, mend = _decimal_doubt(read, values["columns"], examples[0])
        case _:
            text, mend = _order_doubt(read, other_order, values["columns"], examples[0])
    return Finding(code, "warning" if code in _WARNINGS else "note", text, names, mend)


def _added_to(setting: dict[str, list[str]] | None, group: list[Remark]) -> dict[str, list[str]]:
    return {remark.column: (setting or {}).get(remark.column, []) + remark.examples for remark in group}


def _non_detect_finding(code: str, group: list[Remark], read: Read) -> Finding:
    names, count, words = _summed(group)
    if code == "perhaps_non_detects":
        text = message(
            "In {columns}, {words} may mean “not detected” or “not done”. It counts as a gap.",
            columns=quoted(names),
            words=quoted(words),
        )
        mend = read_mend(message("It means not detected"), keep_as_written=_added_to(read.keep_as_written, group))
        return Finding(code, "warning", text, names, mend)
    text = plural_message(
        "{count:,} entry in {columns} lies beyond what could be measured ({words}), and was put at the end of the "
        "column's scale: {limits}.",
        "{count:,} entries in {columns} lie beyond what could be measured ({words}), and were put at the end of the "
        "column's scale: {limits}.",
        count,
        columns=quoted(names),
        words=quoted(words),
        limits=list(dict.fromkeys(f"{remark.limit:.12g}" for remark in group)),
    )
    mend = read_mend(message("Count it as missing"), missing_by_column=_added_to(read.missing_by_column, group))
    return Finding(code, "warning", text, names, mend)


def _code_finding(code: str, group: list[Remark], read: Read) -> Finding:
    names, count, codes = _summed(group)
    values = {"columns": quoted(names), "codes": codes}
    if code == "possible_code":
        text = plural_message(
            "{count:,} entry in {columns} is {codes}, which may be a code for missing. It was kept as a real value.",
            "{count:,} entries in {columns} hold {codes}, which may be a code for missing. They were kept as real "
            "values.",
            count,
            **values,
        )
        mend = read_mend(message("Count it as missing"), missing_by_column=_added_to(read.missing_by_column, group))
        return Finding("possible_missing_code", "warning", text, names, mend)
    text = plural_message(
        "{count:,} entry in {columns} was taken as a code for missing, and counts as a gap: {codes}.",
        "{count:,} entries in {columns} were taken as codes for missing, and count as gaps: {codes}.",
        count,
        **values,
    )
    mend = read_mend(message("Keep as real values"), keep_as_written=_added_to(read.keep_as_written, group))
    if code == "likely_code":
        return Finding("likely_missing_code", "warning", text, names, mend)
    return Finding("missing_code", "note", text, names, mend)


def _repair_finding(code: str, group: list[Remark], read: Read) -> Finding:
    names, count, examples = _summed(group)
    if code == "swapped_dates":
        text = plural_message(
            "A spreadsheet had swapped the day and the month of {count:,} date in {columns}. It was put right.",
            "A spreadsheet had swapped the day and the month of {count:,} dates in {columns}. They were put right.",
            count,
            columns=quoted(names),
        )
    elif code == "masked_ages":
        text = plural_message(
            "{count:,} age in {columns} is about 300, as hospitals write ages over 89 to hide them. It was read as "
            "{age}.",
            "{count:,} ages in {columns} are about 300, as hospitals write ages over 89 to hide them. They were read "
            "as {age}.",
            count,
            columns=quoted(names),
            age=MASKED_AGES[2],
        )
    else:
        text = plural_message(
            "A spreadsheet had turned {count:,} range in {columns} into a date. It was read as the category {ranges}.",
            "A spreadsheet had turned {count:,} ranges in {columns} into dates. They were read as categories: "
            "{ranges}.",
            count,
            columns=quoted(names),
            ranges=quoted(examples),
        )
    mend = read_mend(message("Leave them as saved"), unrepaired=[*(read.unrepaired or ()), *names])
    return Finding(code, "warning", text, names, mend)


def _decimal_doubt(read: Read, columns: list[Message], example: str) -> tuple[Message, Mend]:
    if read.decimal == ",":
        text = message(
            "Numbers such as “{example}” in {columns} can be read in two ways. The comma was taken as the decimal "
            "mark, and the point as a thousands mark.",
            example=example,
            columns=columns,
        )
        return text, read_mend(message("Use the point as the decimal mark"), decimal=".")
    text = message(
        "Numbers such as “{example}” in {columns} can be read in two ways. The point was taken as the decimal mark, "
        "and the comma as a thousands mark.",
        example=example,
        columns=columns,
    )
    return text, read_mend(message("Use the comma as the decimal mark"), decimal=",")


def _order_doubt(read: Read, other: str | None, columns: list[Message], example: str) -> tuple[Message, Mend]:
    date = to_date(example, read.date_order or "dmy")
    text = message(
        "The dates in {columns} can be read in more than one order. “{example}” was taken as day {day} of month "
        "{month} of {year}.",
        columns=columns,
        example=example,
        **{part: getattr(date, part, "?") for part in ("day", "month", "year")},
    )
    labels = {
        "dmy": message("Read the day first"),
        "mdy": message("Read the month first"),
        "ymd": message("Read the year first"),
    }
    return text, read_mend(labels[other or "mdy"], date_order=other)
