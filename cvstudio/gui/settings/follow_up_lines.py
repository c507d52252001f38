"""The lines of the Data card for a follow-up study."""

from collections.abc import Callable
from typing import Any

from cvstudio.catalog.entry import Parameter
from cvstudio.editing import follow_up
from cvstudio.editing.draft import Draft, Patch
from cvstudio.editing.roles import duration_patch
from cvstudio.gui.settings.card import SettingsCard, data_patch
from cvstudio.gui.settings.choices import Choice, ColumnChoice, Option
from cvstudio.gui.settings.fields import NumberField, Ticks
from cvstudio.i18n import N_, _
from cvstudio.planning.follow_up.units import UNIT_NAMES

_HORIZON = Parameter(
    "horizon", N_("Horizon"), N_("Risks are predicted for this time, in the follow-up time's own units."), "number"
)
_HORIZONS = Parameter(
    "horizons", N_("All horizons"), N_("The times by which risks are given together, such as 12, 36, 60."), "number"
)
_LANDMARK = Parameter(
    "landmark",
    N_("Landmark"),
    N_("Predict from what is known at this time, for the subjects who are then still free of the event."),
    "number",
    values=(0.0,),
)


class _Times(NumberField):
    """Several numbers."""

    def text_of(self, value: Any) -> str:
        return follow_up.times_text(value or ())

    def value_of(self, text: str) -> Any:
        return follow_up.typed_times(text)


def _of_clock(name: str) -> Callable[[Draft, Any], Patch]:
    return lambda draft, value: follow_up.clock_patch(name, value)


class FollowUpLines:
    def __init__(self, card: SettingsCard) -> None:
        self._editor = card.editor
        self.event, self.competing, self.unit = Choice(), Ticks({}, per_line=1), Choice(placeholder=_("not known"))
        self.duration, self.competing_column, self.entry, self.visit = (
            ColumnChoice(none=_("none")) for _one in range(4)
        )
        self.start = ColumnChoice(_("Choose a column"))
        self.horizon, self.horizons, self.landmark = NumberField(_HORIZON), _Times(_HORIZONS), NumberField(_LANDMARK)
        self.landmark.set_empty_text(_("none"))
        lines = {
            "positive": (_("Event"), _("The value that means the event."), self.event, follow_up.event_patch),
            "competing": (
                _("Competing"),
                _("The values after which the event can no longer happen. The others count as censored."),
                self.competing,
                data_patch("competing"),
            ),
            "competing_columns": (
                _("Other event"),
                _("A column that says whether something, such as death, came first and prevented the event."),
                self.competing_column,
                follow_up.competing_column_patch,
            ),
            "duration": (
                _("Duration"),
                _("The follow-up time: how long each row was followed, or when that ended."),
                self.duration,
                duration_patch,
            ),
            "start": (_("Counted from"), _("When each row's follow-up began."), self.start, _of_clock("start")),
            "entry": (
                _("Entry"),
                _("When each row came under observation, on the follow-up time's clock: a start, or a late entry."),
                self.entry,
                _of_clock("entry"),
            ),
            "visit": (
                _("Visit"),
                _("When each row was recorded, where all of a subject's rows carry its one outcome."),
                self.visit,
                data_patch("visit"),
            ),
            "landmark": (_(_LANDMARK.label), _(_LANDMARK.help), self.landmark, _of_clock("landmark")),
            "time_unit": (_("Unit"), _("The unit of the follow-up time."), self.unit, data_patch("time_unit")),
            "horizon": (_(_HORIZON.label), _(_HORIZON.help), self.horizon, data_patch("horizon")),
            "horizons": (_(_HORIZONS.label), _(_HORIZONS.help), self.horizons, follow_up.horizons_patch),
        }
        self.lines = {name: card.add_line(*line) for name, line in lines.items()}

    def show_draft(self, draft: Draft | None) -> None:
        shown = self._wanted(draft) if draft else {}
        for name, line in self.lines.items():
            line.setVisible(shown.get(name, False))
        if draft and shown["duration"]:
            self._show_clock(draft)
            self._show_outcome(draft)
            for name, line in self.lines.items():
                line.mark.show_state(getattr(draft.written.data, name) is not None, draft.reason(name))

    def _wanted(self, draft: Draft) -> dict[str, bool]:
        if not draft.target.is_censored:
            return {"duration": bool(draft.data("duration"))}
        is_dated = draft.table.kinds.get(draft.data("duration") or "") == "date"
        has_visits = draft.data("visit") is not None
        return dict.fromkeys(self.lines, True) | {
            "competing": bool(follow_up.other_values(draft)),
            "start": is_dated or bool(draft.data("start")),
            "competing_columns": self._editor.shows_all or bool(draft.data("competing_columns")),
            "entry": bool(draft.data("entry")) or (self._editor.shows_all and not draft.data("visit")),
            "visit": has_visits,
            "landmark": self._editor.shows_all
            or bool(draft.data("visit") or draft.data("entry"))
            or draft.data("landmark") is not None,
            "time_unit": not is_dated,
        }

    def _show_clock(self, draft: Draft) -> None:
        kinds, target, duration = draft.table.kinds, draft.data("target"), draft.data("duration")
        clocks = [name for name in kinds if kinds[name] in ("date", "number") and name != target]
        alike = [name for name in clocks if kinds[name] == kinds.get(duration or "") and name != duration]
        for field, key, names in (
            (self.duration, "duration", clocks),
            (self.start, "start", alike),
            (self.entry, "entry", alike),
            (self.visit, "visit", [name for name in kinds if name in clocks or name == draft.data("visit")]),
        ):
            field.set_columns(names)
            field.show_value(draft.data(key) or "")
        unit = draft.data("time_unit")
        own = [Option(unit, unit)] if unit and unit not in UNIT_NAMES else []
        self.unit.set_options([*(Option(key, _(label)) for key, label in UNIT_NAMES.items()), *own])
        self.unit.show_value(unit)
        self.landmark.show_value(draft.data("landmark"))

    def _show_outcome(self, draft: Draft) -> None:
        self.competing.offer({level: level for level in follow_up.other_values(draft)})
        self.competing.show_value([*map(str, draft.data("competing") or ())])
        self.competing_column.set_columns(follow_up.yes_no_columns(draft))
        self.competing_column.show_value(next(iter(draft.data("competing_columns") or ()), ""))
        usual, leading = follow_up.usual_horizons(draft), draft.data("horizon")
        self.horizon.offer([times[-1] for times in usual])
        self.horizon.show_value(leading)
        self.horizons.offer([times for times in usual if len(times) > 1])
        self.horizons.show_value(sorted({*(draft.data("horizons") or ()), *filter(None, [leading])}))
