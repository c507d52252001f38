"""Columns that the edits made from the outcome, or made it from. They are leaks by construction."""

from cvstudio.data.reading.edits.lineage import sources_of, with_sources
from cvstudio.data.table import Table
from cvstudio.i18n import Message, message, quoted
from cvstudio.planning.notes import Notes, data_mend, leave_out
from cvstudio.study import Data


def relatives(table: Table, data: Data) -> dict[str, Message]:
    """With why each gives the answer away. The date from which a time is counted is known at the outset."""
    made = sources_of(table)
    named = (data.target, data.duration, data.event_date, *(data.competing_columns or ()))
    outcome = [name for name in named if name]
    found = {
        source: message("“{target}” was computed from it.", target=name)
        for name in outcome
        for source in with_sources(table, [name], starts=False)
        if source not in outcome
    }
    tainted = {*outcome, *(name for name in found if name not in data.keep)}
    for name, sources in made.items():
        if name not in tainted and (leaking := [source for source in sources if source in tainted]):
            found.setdefault(name, message("It was computed from {columns}.", columns=quoted(leaking)))
            tainted.add(name)
    return {name: why for name, why in found.items() if name in table.kinds and name not in outcome}


def without_relatives(table: Table, data: Data, names: list[str], notes: Notes) -> list[str]:
    """Of `names`. A number that was cut in two goes too, as its classes stand for it."""
    gone = {
        cut.column: message("It was cut into the two classes of “{column}”.", column=cut.new_column)
        for cut in data.edits.cuts
        if data.features is None and cut.column not in data.keep
    }
    for name, why in relatives(table, data).items():
        if name not in names or name in gone:
            continue
        if data.features is None and name not in data.keep:
            gone[name] = why
            text = message("“{column}” was left out, as it gives the answer away. {why}", column=name, why=why)
            mend = data_mend(message("Use it anyway"), keep=[*data.keep, name])
            notes.add("giveaway", "warning", text, [name], mend)
        else:
            text = message(
                "“{column}” may give the answer away, and make the scores too good. {why}", column=name, why=why
            )
            notes.add(
                "giveaway_used",
                "warning",
                text,
                [name],
                leave_out(name, data),
            )
    notes.left_out |= {name: why for name, why in gone.items() if name in names}
    return [name for name in names if name not in gone]
