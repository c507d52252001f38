"""The lines of the Data card for the cut-off between two classes."""

from functools import partial

from cvstudio.catalog.entry import Parameter
from cvstudio.editing.cut_off import WAYS, cost_patch, costs_of, number_patch, way_and_number, way_patch
from cvstudio.editing.draft import Draft
from cvstudio.gui.settings.card import SettingsCard
from cvstudio.gui.settings.choices import Choice, Option
from cvstudio.gui.settings.fields import NumberField
from cvstudio.i18n import N_, _

_SHARE = Parameter(
    "threshold",
    N_("Value"),
    N_("The probability, sensitivity or specificity, between 0 and 1."),
    "number",
    low=0.000001,
    high=1,
    values=(0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.8, 0.9, 0.95),
)


_cost = partial(Parameter, type="number", low=1e-9, high=1e15, values=(1, 2, 3, 5, 10, 20, 50, 100))
_COSTS = (
    _cost("miss", N_("Cost of a miss"), N_("What it costs to miss a positive row, in any unit.")),
    _cost(
        "false_alarm", N_("Cost of a false alarm"), N_("What it costs to call a row positive wrongly, in that unit.")
    ),
)


class CutOffLines:
    def __init__(self, card: SettingsCard) -> None:
        self.way, self.number = Choice([Option(way, _(label)) for way, label in WAYS.items()]), NumberField(_SHARE)
        help = _("From which probability a row is called positive. It holds in scores, the final test and predictions.")
        self.way_line = card.add_line(_("Cut-off"), help, self.way, way_patch)
        self.number_line = card.add_line(_(_SHARE.label), _(_SHARE.help), self.number, number_patch)
        self.costs = {cost.name: NumberField(cost) for cost in _COSTS}
        self._cost_lines = [
            card.add_line(_(cost.label), _(cost.help), self.costs[cost.name], partial(cost_patch, cost.name))
            for cost in _COSTS
        ]

    def show_draft(self, draft: Draft | None) -> None:
        way, number = way_and_number(draft) if draft else ("standard", None)
        self.way_line.setVisible(draft is not None)
        self.number_line.setVisible(number is not None)
        self.way.show_value(way)
        costs = costs_of(draft) if draft and way == "costs" else {}
        for line, (name, field) in zip(self._cost_lines, self.costs.items(), strict=True):
            line.setVisible(bool(costs))
            field.show_value(costs.get(name))
        self.number.show_value(number)
        self.way_line.mark.show_state(way != "standard")
