"""The lines of the Validation card that set up a forecast."""

from cvstudio.editing import forecast
from cvstudio.editing.draft import Draft
from cvstudio.gui.settings.card import SettingsCard
from cvstudio.gui.settings.choices import ColumnChoice
from cvstudio.gui.settings.fields import NumberField
from cvstudio.i18n import _, listing


class ForecastLines:
    def __init__(self, card: SettingsCard) -> None:
        self.steps, self.season = NumberField(forecast.STEPS), NumberField(forecast.SEASON)
        self.series, self.known = ColumnChoice(none=_("only one")), ColumnChoice(none=_("only the calendar"))
        self._editor = card.editor
        self._lines = [
            card.add_line(_(forecast.STEPS.label), _(forecast.STEPS.help), self.steps, forecast.steps_patch),
            card.add_line(
                _("Series"),
                _("The column that says whose history a row continues, such as the shop or the patient."),
                self.series,
                forecast.series_patch,
            ),
            card.add_line(
                _("Known ahead"),
                _("Columns whose later values you will have, such as a planned promotion. Pick it again to undo."),
                self.known,
                forecast.known_ahead_patch,
            ),
            card.add_line(_(forecast.SEASON.label), _(forecast.SEASON.help), self.season, forecast.season_patch),
        ]

    def show_draft(self, draft: Draft | None) -> None:
        if draft is None or draft.plan is None:
            for line in self._lines:
                line.setVisible(line is self._lines[0] and bool(draft and draft.written.forecast.steps))
            self.steps.show_value(draft and draft.written.forecast.steps)
            return
        written, task, everything = draft.written.forecast, draft.plan.task, self._editor.shows_all
        knowable, seasons = forecast.knowable_columns(draft), draft.plan.study.forecast.seasons
        states = [  # whether each line is shown, and whether it is written
            (forecast.could_forecast(draft), written.steps is not None),
            (task.series is not None and (everything or draft.data("series")), draft.written.data.series is not None),
            (task.calendar and knowable, written.known_ahead),
            (task.calendar and (everything or not seasons or written.seasons), written.seasons is not None),
        ]
        for line, (is_shown, is_written) in zip(self._lines, states, strict=True):
            line.setVisible(bool(is_shown))
            line.mark.show_state(bool(is_written))
        self.steps.show_value(forecast.steps_of(draft))
        self.series.set_columns([name for name in draft.table.kinds if name not in map(draft.data, ("target", "time"))])
        self.series.show_value(draft.data("series") or "")
        self.known.set_columns(knowable)
        self.known.show_value("", listing(written.known_ahead) if written.known_ahead else "")
        self.season.show_value(round(seasons[0]) if seasons else 1)
