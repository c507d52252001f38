"""The lines of the Data card that say what a row stands for."""

from cvstudio.catalog.entry import Parameter
from cvstudio.editing.draft import Draft
from cvstudio.gui.settings.card import SettingsCard, data_patch
from cvstudio.gui.settings.choices import ColumnChoice
from cvstudio.gui.settings.fields import NumberField
from cvstudio.i18n import N_, _

_PREVALENCE = Parameter(
    "prevalence",
    N_("True prevalence"),
    N_(
        "For a case-control sample: the share of the population that is positive, such as 0.02. Probabilities, "
        "predictive values and net benefit are corrected to it."
    ),
    "number",
    low=1e-9,
    high=1 - 1e-9,
    values=(0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2),
)


class RowLines:
    def __init__(self, card: SettingsCard) -> None:
        self.weight, self.count = ColumnChoice(none=_("none")), ColumnChoice(none=_("none"))
        self.prevalence, self._editor = NumberField(_PREVALENCE), card.editor
        self.prevalence.set_empty_text(_("as in the table"))
        lines = {
            "weight": (
                _("Weight"),
                _("How much of the population each row of a survey stands for."),
                self.weight,
            ),
            "count": (_("Count"), _("How many cases each row stands for, in a table of counts."), self.count),
            "prevalence": (_(_PREVALENCE.label), _(_PREVALENCE.help), self.prevalence),
        }
        self.lines = {name: card.add_line(*line, data_patch(name)) for name, line in lines.items()}

    def show_draft(self, draft: Draft | None) -> None:
        for name, line in self.lines.items():
            suits = draft and (name != "prevalence" or (draft.target.has_classes and len(draft.class_shares) == 2))
            line.setVisible(bool(draft and (draft.data(name) or (suits and self._editor.shows_all))))
            line.mark.show_state(bool(draft and getattr(draft.written.data, name) is not None))
        if draft is None:
            return
        numbers = [
            name for name, kind in draft.table.kinds.items() if kind == "number" and name != draft.data("target")
        ]
        for name, field in (("weight", self.weight), ("count", self.count)):
            field.set_columns(numbers)
            field.show_value(draft.data(name) or "")
        self.prevalence.show_value(draft.data("prevalence"))
