"""What a model may be used on: new rows, new subjects or places, or later times, each with its quick score."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

import msgspec

from cvstudio.data.table import Table
from cvstudio.data.task import Indices, Task
from cvstudio.i18n import Message, message, quoted
from cvstudio.planning.columns.features import in_table_order
from cvstudio.planning.detect.nominees import Nominee
from cvstudio.planning.probes.quick import Trial
from cvstudio.planning.probes.uses import BothWays, both_ways, try_nominee
from cvstudio.planning.rows import structure
from cvstudio.planning.rows.design import plain_subject
from cvstudio.questions import Use, UseKind
from cvstudio.study import Data, Study
from cvstudio.study.data import Related

Scorer = Callable[[Trial], float | None]
MOST_USES = 4
MOST_GROUPINGS_TRIED, MOST_ORDERS_TRIED = 3, 2


class _Design(NamedTuple):
    """A setting of the study's `Data`. Without one, rows are split at random."""

    setting: str = ""
    value: Any = None

    @property
    def is_order(self) -> bool:
        return self.setting in structure.ORDERINGS

    @property
    def kind(self) -> UseKind:
        return "later" if self.is_order else "new_groups" if self.setting else "new_rows"


def uses_of(
    table: Table, task: Task, rows: Indices, written: Study, data: Data, nominees: list[Nominee], score: Scorer
) -> list[Use]:
    """`data` is the completed study's. The use that the plan follows is left without its score."""
    followed = _followed(task, data)
    shared = data.features or []
    labels = [name for name in (data.group, data.time) if name and name not in (*shared, *written.data.ignore)]
    columns = in_table_order(table, [*shared, *labels]) if labels else shared
    own = both_ways(table, task, rows, columns, labels) if followed.setting else None
    series = data.series or data.group or plain_subject(nominees)

    def use(design: _Design, figure: float | None, matters: bool) -> Use:
        return Use(design.kind, _label(design), _patch(design, written, series), figure, design == followed, matters)

    uses = [use(followed, None, False)]
    if followed.setting:
        uses.append(use(_Design(), own and score(own.at_random), bool(own and own.matters)))
    others = [one for one in nominees if (one.setting, one.value) != followed]
    for one, trials in _offered(table, task, rows, columns, others, followed)[: MOST_USES - len(uses)]:
        matters = bool(trials and (trials.differs_from(own) if own else trials.matters))
        uses.append(use(_Design(one.setting, one.value), trials and score(trials.kept_apart), matters))
    return sorted(uses, key=lambda one: (get_args(UseKind).index(one.kind), str(one.patch)))


def _followed(task: Task, data: Data) -> _Design:
    if task.policy == "time":
        return _Design("time", data.time) if data.time else _Design("file_order", True)
    return next((_Design(name, value) for name in structure.GROUPINGS if (value := getattr(data, name))), _Design())


def _offered(
    table: Table, task: Task, rows: Indices, columns: list[str], nominees: list[Nominee], followed: _Design
) -> list[tuple[Nominee, BothWays | None]]:
    """The likeliest first, but with the best order and the best grouping before the rest of either."""
    ranked = sorted(nominees, key=lambda one: -one.standing)
    sides = []
    for is_order, most in ((True, MOST_ORDERS_TRIED), (False, MOST_GROUPINGS_TRIED)):
        is_taken = bool(followed.setting) and followed.is_order == is_order
        side = [one for one in ranked if one.is_order == is_order][: most - is_taken]
        tried = [(one, try_nominee(table, task, rows, columns, one)) for one in side]
        tried.sort(key=lambda pair: (-pair[0].standing, not (pair[1] and pair[1].matters)))
        sides += [(place + is_taken, is_order, pair) for place, pair in enumerate(tried)]
    return [pair for *_place, pair in sorted(sides, key=lambda entry: entry[:2])]


def is_chosen(written: Study, uses: list[Use]) -> bool:
    """Whether the study says what it follows, or else rules out the rest."""
    data, kind = written.data, next(use.kind for use in uses if use.assumed)
    if kind == "later":
        is_forecast = data.series or written.forecast.steps
        return bool(data.time or data.file_order or is_forecast or structure.kept_by_splitter(written) == "time")
    if kind == "new_groups":
        return any(getattr(data, name) for name in structure.GROUPINGS)
    offered = {use.kind for use in uses}
    sides = {"new_groups": data.group, "later": data.time}
    return len(offered) > 1 and all(value == "" for kind, value in sides.items() if kind in offered)


def _patch(design: _Design, written: Study, series: str | None) -> dict[str, Any]:
    """It says the whole design, so that any use can follow any other."""
    data = written.data
    unnamed = [name for name in (*structure.GROUPINGS, *structure.ORDERINGS) if getattr(data, name)]
    changes: dict[str, Any] = dict.fromkeys(unnamed) | {"group": "", "time": ""}
    if design.setting:
        changes[design.setting] = msgspec.to_builtins(design.value)
    if design.setting == "related" and data.related:
        changes["related"] = dict.fromkeys(data.related.written()) | changes["related"]
    if data.time_parts is not None and changes["time"] != data.time:
        changes["time_parts"] = None
    for name in ("keep", "features"):
        if (listed := getattr(data, name)) and design.setting == "group" and design.value in listed:
            changes[name] = [other for other in listed if other != design.value]
    if design.is_order and series and series != design.value:
        changes["series"] = series
    elif data.series:
        changes["series"] = None
    needed = "time" if design.is_order else "groups" if design.setting else "rows"
    suits = structure.kept_by_splitter(written) in (None, "policy", needed)
    ends_forecast = not design.is_order and written.forecast.written()
    return {"data": changes} | ({} if suits else {"splitter": None}) | ({"forecast": None} if ends_forecast else {})


def _label(design: _Design) -> Message:
    """A phrase that can follow "the score is for"."""
    match design:
        case ("time", column):
            return message("later rows by “{column}”", column=column)
        case ("file_order", _):
            return message("later rows in the file's order")
        case ("group", column) | ("together", [column]):
            return message("rows with a new “{column}”", column=column)
        case ("together", columns):
            return message("new combinations of {columns}", columns=quoted(columns))
        case ("place", columns):
            return message("new places by {columns}", columns=quoted(columns))
        case ("related", Related(by="id_start", columns=[column, *_])):
            return message("new groups by the start of “{column}”", column=column)
        case ("related", Related(by="restart", columns=[column, *_])):
            return message("new groups with their own run of “{column}”", column=column)
        case ("related", _):
            return message("new groups with no copy in the table")
    return message("more rows like these")
